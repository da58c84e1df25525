// Workers' pages: autosave, counts of typing and pasting, answering by key, and the way back.

import { post } from "./live.js";
import { stored } from "./unsent.js";

const AUTOSAVE_MS = 700;
let timer;

function count(field, amount) {
  if (field) field.value = Number(field.value) + amount;
}

function autosave(form) {
  if (!form.isConnected || form.ariaBusy === "true") return;
  count(form.elements.draft_number, 1); // the server ignores a draft that a later one overtook
  post(`${location.pathname}/draft`, form).catch(() => {}); // sending the answer reports failures
}

function changed(form) {
  if (!form || !("autosave" in form.dataset)) return;
  clearTimeout(timer);
  timer = setTimeout(autosave, AUTOSAVE_MS, form);
}

// Y or N answers the question that has the focus, or else the first open one, and moves on.
function answerByKey({ target, key }) {
  const questions = [...document.querySelectorAll("fieldset:enabled > .choice")];
  const open = questions.find((each) => !each.querySelector(":checked"));
  const question = target.closest(".choice") ?? open ?? questions.at(-1);
  const option = question?.querySelector(`[value=${{ y: "yes", n: "no" }[key?.toLowerCase()]}]`);
  if (question && key === "Enter" && target === document.body) question.form.requestSubmit();
  if (!option) return;
  option.click();
  (question.nextElementSibling?.querySelector("[type=radio]") ?? option).focus();
}

// An open link knows nobody, so the browser remembers the address of the place that it was given.
function rememberPlace() {
  const [place, offer] = ["[data-place]", "[data-resumes]"].map((each) => document.querySelector(each));
  if (place) stored(() => localStorage.setItem(`place ${place.dataset.place}`, location.pathname));
  const address = offer && stored(() => localStorage.getItem(`place ${offer.dataset.resumes}`));
  if (!address) return;
  offer.querySelector("a").href = address;
  offer.hidden = false;
}
rememberPlace();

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
