// Researchers' pages. All of them work without this; it only saves clicks and reloads.

const REFRESH_MS = 1500;

// A refused form comes back under the address that it was sent to, where a reload finds no page.
const address = document.querySelector("[data-address]")?.dataset.address;
if (address) history.replaceState(null, "", address);

// An element with `data-refresh` is replaced by its newer self, until one comes without it.
async function refresh() {
  const shown = document.querySelector("[data-refresh]");
  if (!shown) return;
  try {
    const response = await fetch(location.href);
    if (response.redirected) return location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(shown.id);
    if (!fresh || !("refresh" in fresh.dataset)) return response.ok && location.reload();
    const focused = shown.contains(document.activeElement) && document.activeElement.outerHTML;
    shown.replaceWith(fresh);
    [...fresh.querySelectorAll("a, button")].find((each) => each.outerHTML === focused)?.focus();
  } catch {
    // The server may be restarting, which a job survives.
  }
  setTimeout(refresh, REFRESH_MS);
}
setTimeout(refresh, REFRESH_MS);

for (const all of document.querySelectorAll("[data-tick-all]")) {
  all.closest("label").hidden = false;
  all.addEventListener("change", () => {
    for (const box of document.getElementsByName(all.dataset.tickAll)) box.checked = all.checked;
  });
}

// A slow form says so, and cannot be sent twice.
document.addEventListener("submit", (event) => {
  if (!("slow" in event.target.dataset)) return;
  if (event.target.ariaBusy === "true") event.preventDefault();
  event.target.ariaBusy = true;
});
addEventListener("pageshow", () => document.querySelectorAll("[data-slow]").forEach((form) => (form.ariaBusy = false)));
