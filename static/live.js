// Sends forms marked `data-live` without leaving the page, so that a failure loses no text.

const NOT_SAVED = "That was not saved. Your answer is still here; please send it again.";
let sending = false;

export function post(url, form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  return fetch(url, { method: "POST", body, signal: AbortSignal.timeout(60_000) });
}

async function send(form, submitter) {
  const response = await post(location.href, form, submitter);
  if (response.redirected) return location.assign(response.url);
  if (!response.ok && response.status !== 422) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.querySelector("main").replaceWith(page.querySelector("main"));
  settle();
}

function settle() {
  for (const chat of document.querySelectorAll(".chat")) chat.scrollTop = chat.scrollHeight;
  const field = document.querySelector("[autofocus]");
  field?.focus();
  if (field?.type === "text") field.setSelectionRange(field.value.length, field.value.length);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!("live" in form.dataset)) return;
  event.preventDefault();
  if (sending) return;
  sending = form.ariaBusy = true;
  try {
    await send(form, event.submitter);
  } catch {
    Object.assign(document.querySelector("#problem"), { hidden: false, textContent: NOT_SAVED });
  } finally {
    sending = form.ariaBusy = false;
  }
});

settle();
