// Runs in the page's own world of a browser's PDF viewer, and gives the file that it shows in Base64. Empty elsewhere.
// Chromium's gives "..." while the file arrives.

async function viewerFile() {
  const page = /** @type {any} */ (globalThis);
  const viewer = /** @type {any} */ (
    location.protocol === "chrome-extension:" && document.querySelector("pdf-viewer")
  );
  /** @type {BlobPart[]} */
  const parts = [];
  if (page.PDFViewerApplication?.pdfDocument)
    parts.push(await page.PDFViewerApplication.pdfDocument.getData());
  if (viewer?.loadState_ === "loading" && !viewer.showPasswordDialog_) return "...";
  // It has the file even if it cannot open it, or waits for a password.
  if (viewer?.loadState_)
    for (let [offset, size] = [0, 1]; offset < size;) {
      const block = await viewer.pluginController_.getSaveDataBlock(
        "ORIGINAL",
        offset,
        offset && Math.min(size - offset, 1 << 23),
      );
      if (!block.dataToSave.byteLength) break;
      parts.push(block.dataToSave);
      [offset, size] = [offset + block.dataToSave.byteLength, block.totalFileSize];
    }
  const reader = new FileReader();
  reader.readAsDataURL(new Blob(parts));
  await new Promise((read) => (reader.onloadend = read));
  return String(reader.result).split(",")[1] ?? "";
}
