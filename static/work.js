// Workers' pages: autosave, counts of typing and pasting, and answering by key.

import { post } from "./live.js";

const AUTOSAVE_MS = 700;
let timer;

function count(field, amount) {
  if (field) field.value = Number(field.value) + amount;
}

function autosave(form) {
  if (!form.isConnected) return;
  count(form.elements.draft_number, 1); // the server ignores a draft that a later one overtook
  post(`${location.pathname}/draft`, form).catch(() => {}); // sending the answer reports failures
}

function changed(form) {
  if (!form || !("autosave" in form.dataset)) return;
  clearTimeout(timer);
  timer = setTimeout(autosave, AUTOSAVE_MS, form);
}

// Y or N answers the question that has the focus, and moves on to the next.
function answerByKey({ target, key }) {
  const value = { y: "yes", n: "no" }[key.toLowerCase()];
  const question = target.closest(".choice");
  if (!value || !question) return;
  const option = question.querySelector(`[value=${value}]`);
  option.click();
  (question.nextElementSibling?.querySelector("[type=radio]") ?? option).focus();
}

document.addEventListener("input", ({ target }) => {
  count(target.form?.elements.keystrokes, 0); // 0, unlike nothing, says that a script was counting
  count(target.form?.elements.pasted, 0);
  changed(target.form);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.name === "text" && event.key !== "Enter") count(event.target.form.elements.keystrokes, 1);
  answerByKey(event);
});

for (const type of ["paste", "drop"]) {
  document.addEventListener(type, (event) => {
    const text = (event.clipboardData ?? event.dataTransfer).getData("text");
    count(event.target.form?.elements.pasted, text.length);
  });
}
