// Fetches a file with the document's cookies.

/**
 * The body is in Base64, and null if it has more than `most` bytes. All is null if there was no answer.
 * @param {{url: string, most: number}} options
 */
export async function fetchFile({ url, most }) {
  try {
    const response = await fetch(url, { cache: url === location.href ? "force-cache" : "default" });
    const file = Number(response.headers.get("content-length")) > most ? null : await response.blob();
    if (!file || file.size > most) return { status: response.status, body: null };
    // Firefox keeps the bytes of a page's buffer from the helper, but not this text.
    const reader = new FileReader();
    const reading = new Promise((read) => reader.addEventListener("loadend", read));
    reader.readAsDataURL(file);
    await reading;
    return { status: response.status, body: String(reader.result).split(";base64,")[1] ?? "" };
  } catch {
    return null;
  }
}
