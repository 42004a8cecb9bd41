// One gesture does one thing. An answer puts something new under the finger at once, so the second
// half of a double tap, or a key that is held down, would act on what nobody has seen.

const DOUBLE_TAP = { milliseconds: 500, pixels: 40 };

// Taps on a control with the attribute `data-repeats`, such as an arrow, all count.
function ignoreRepeatedInput() {
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  let lastTap;
  function onClick(event) {
    const isFromPointer = event.detail > 0;
    if (!isFromPointer || event.target.closest("[data-repeats], input, code")) return;
    const isSecond =
      lastTap &&
      event.timeStamp - lastTap.timeStamp < DOUBLE_TAP.milliseconds &&
      Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY) <
        DOUBLE_TAP.pixels;
    if (isSecond) swallow(event);
    else lastTap = event;
  }

  let pressedIn;
  function onKey(event) {
    if (!event.repeat) {
      pressedIn = event.target;
      return;
    }
    const moves = /^(Arrow|Page|Tab)/.test(event.key);
    const types = event.key !== "Enter" && event.target === pressedIn && pressedIn.matches("input");
    if (!moves && !types) swallow(event);
  }
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}
