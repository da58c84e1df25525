// Sends forms marked `data-live` without leaving the page, so that a failure loses no text.

import { forget, restore, typedText } from "./unsent.js";

const STILL_HERE = "Your answer is still here";
const UNKNOWN = `No reply came, so we cannot tell whether that was saved. ${STILL_HERE}, and it is safe to send it again.`;
const LOGGED_OUT = `Your login has expired, so that was not sent. ${STILL_HERE}: log in from another tab, then send it again.`;
const FAILURES = {
  401: LOGGED_OUT,
  404: `This page no longer exists, so that was not saved. ${STILL_HERE}, for you to copy.`,
  413: `That was not saved, because it is too long. ${STILL_HERE}.`,
  429: `That was not saved, because the server is busy. ${STILL_HERE}; please send it again in a minute.`,
  503: `That was not saved. ${STILL_HERE}; please send it again.`,
};
let sending = false;

export function post(url, form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  return fetch(url, { method: "POST", body, signal: AbortSignal.timeout(60_000) });
}

// Shows the next page, or returns why there is none.
async function send(form, submitter) {
  const response = await post(location.href, form, submitter);
  if (response.redirected && new URL(response.url).pathname.endsWith("/login")) return LOGGED_OUT;
  if (![200, 400, 422].includes(response.status)) return FAILURES[response.status] ?? UNKNOWN;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const main = page.querySelector("main");
  if (!main) return UNKNOWN; // a network's own page, say
  forget();
  if (response.redirected) return location.assign(response.url);
  document.querySelector("main").replaceWith(main);
  if (response.ok) scrollTo(0, 0);
  settle();
}

function settle() {
  for (const chat of document.querySelectorAll(".chat")) chat.scrollTop = chat.scrollHeight;
  const field = document.querySelector("[autofocus]");
  field?.focus();
  if (field?.type === "text") field.setSelectionRange(field.value.length, field.value.length);
  document.querySelector(".unsent")?.scrollIntoView({ block: "nearest" }); // the focus may be far below
}

function setBusy(form, busy) {
  sending = form.ariaBusy = busy;
  // What was typed now would go with the page that is about to be replaced.
  for (const field of form.querySelectorAll("[name=text], textarea")) field.readOnly = busy;
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!("live" in form.dataset)) return;
  event.preventDefault();
  const question = typedText() && submitter?.dataset.confirm;
  if (sending || (question && !confirm(question))) return;
  setBusy(form, true);
  const failure = await send(form, submitter).catch(() => UNKNOWN);
  setBusy(form, false);
  if (failure) Object.assign(document.querySelector("#problem"), { hidden: false, textContent: failure });
});

restore();
settle();
