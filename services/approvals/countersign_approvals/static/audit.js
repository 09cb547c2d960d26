// The page shows times on this browser's clock, so the filter's days are on it too.

const { since, until, time_zone: zone } = document.querySelector(".audit-filter").elements;

zone.form.addEventListener("submit", () => {
  zone.value = since.value || until.value ? Intl.DateTimeFormat().resolvedOptions().timeZone : "";
});
