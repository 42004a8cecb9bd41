// A click on a figure or a thumbnail shows it at its full size, over the page.
const viewer = document.querySelector("#viewer");

for (const button of document.querySelectorAll(".enlarge")) {
  button.addEventListener("click", () => {
    const picture = button.querySelector("img").cloneNode();
    picture.removeAttribute("width");
    viewer.querySelector("div").replaceChildren(picture);
    viewer.querySelector("span").textContent = picture.alt;
    viewer.showModal();
    viewer.querySelector("div").scrollTo(0, 0);
  });
}

// The dialog itself is the target only of clicks on the backdrop around it.
viewer.addEventListener("click", (event) => {
  if (event.target === viewer || event.target.matches("button")) viewer.close();
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details.list")) details.open = true;
});
