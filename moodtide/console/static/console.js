// Every page works without this. It adds the keyboard, and keeps the open alerts current.

const REFRESH_MILLISECONDS = 5000;

function step(by) {
  const links = [...document.querySelectorAll("[data-step]")];
  const at = links.indexOf(document.activeElement);
  links[Math.max(0, Math.min(links.length - 1, at + by))]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j" || event.key === "k") return step(event.key === "j" ? 1 : -1);
  const control = [...document.querySelectorAll("[data-key]")].find((c) => c.dataset.key === event.key);
  if (!control || event.repeat) return; // a held key must not judge one alert after another
  event.preventDefault();
  control.focus();
  control.click();
});

for (const section of document.querySelectorAll("[data-refresh]")) {
  let shown;
  setInterval(async () => {
    const response = await fetch(section.dataset.refresh).catch(() => null);
    if (response?.redirected) return location.reload(); // the session has ended
    section.classList.toggle("stale", !response?.ok);
    const html = response?.ok && (await response.text());
    if (html && html !== shown) section.innerHTML = shown = html;
  }, REFRESH_MILLISECONDS);
}
