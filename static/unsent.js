// Keeps typed text in this tab until the server has it, so that no reload or outage can lose it.

const KEY = `unsent ${location.pathname.replace(/\/finished$/, "")}`;
// Only boxes that take text: setting the value of a radio button would change what it stands for.
const BOXES = "textarea, input:not([type]), [type=text], [type=search], [type=url], [type=email], [type=tel]";
const TYPED = `form[data-live] :is([name=text], [name=comment]):is(${BOXES})`;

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
  if (!kept?.text.trim()) return;
  const field = document.querySelector(`${TYPED}[name=${kept.name}]`);
  const main = document.querySelector("main");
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
  const kept = { step: stepOf(target.form), name: target.name, text: target.value };
  stored(() => sessionStorage.setItem(KEY, JSON.stringify(kept)));
});
