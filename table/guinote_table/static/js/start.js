// Starts the page, or tells a browser that it is too old. So this file keeps to what any can read.

(function () {
  var isRecent =
    window.AbortSignal &&
    AbortSignal.timeout &&
    Array.prototype["with"] &&
    window.HTMLDialogElement &&
    CSS.supports("selector(:has(a))") &&
    CSS.supports("selector(:nth-child(1 of a))");
  if (isRecent) {
    var script = document.createElement("script");
    script.type = "module";
    script.src = "js/main.js";
    document.head.appendChild(script);
  } else {
    document.getElementById("too-old").removeAttribute("hidden");
  }
})();
