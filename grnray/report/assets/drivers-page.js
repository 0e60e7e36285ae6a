// The page of `grnray drivers -o`: the drivers, without a network.
"use strict";

for (const button of document.querySelectorAll("[data-save]")) {
  button.onclick = () => save(byId(button.dataset.save), button.dataset.format);
}
Promise.resolve(DATA.drivers && showDrivers(DATA.drivers)).then(() => {
  document.body.dataset.ready = "true";
});
