// Keeps typed text in this tab until the server has it, so that no reload or outage can lose it.

const KEY = `unsent ${location.pathname.replace(/\/finished$/, "")}`;
const TYPED = "form[data-live] :is([name=text], [name=comment])";

// A framed page may be denied storage. It then has only the server's drafts.
export function stored(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

const stepOf = (form) => (form.elements.step ?? form.elements.position).value;

export const typedText = () => document.querySelector(TYPED)?.value.trim() ?? "";

export const forget = () => stored(() => sessionStorage.removeItem(KEY));

export function restore() {
  const kept = JSON.parse(stored(() => sessionStorage.getItem(KEY)));
  const [field, main] = [document.querySelector(TYPED), document.querySelector("main")];
  if (!kept?.text.trim()) return;
  if (field && stepOf(field.form) === kept.step) {
    field.value = kept.text;
  } else if (!main.textContent.includes(kept.text.trim())) {
    const [notice, reason, text] = ["div", "p", "blockquote"].map((tag) => document.createElement(tag));
    reason.textContent = "This was still in the box when you left the last page:";
    text.textContent = kept.text;
    notice.className = "notice unsent";
    notice.append(reason, text);
    main.firstElementChild.after(notice);
  }
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches(TYPED)) return;
  const kept = { step: stepOf(target.form), text: target.value };
  stored(() => sessionStorage.setItem(KEY, JSON.stringify(kept)));
});
