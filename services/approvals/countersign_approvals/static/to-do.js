// When a card is dealt with, the next slides into its place. A second click on the same spot,
// however late, would mark that one too, and tell its customer.

let last;

const isNearLast = ({ clientX, clientY }) => last && Math.hypot(clientX - last.x, clientY - last.y) < 12;

document.addEventListener("pointermove", (event) => {
  if (!isNearLast(event)) last = undefined;
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("#to-do button");
  if (!button || !event.detail) return;
  const card = button.closest(".card").id;
  if (isNearLast(event) && last.card !== card) {
    event.preventDefault();
    button.form.querySelector(".error").textContent = "This is the next one. Press again if you mean it too.";
  }
  last = { card, x: event.clientX, y: event.clientY };
});
