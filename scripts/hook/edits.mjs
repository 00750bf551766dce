/** Replaces spans of a text. An edit is `[start, end, text]`, and none may overlap another. */
export function applyEdits(code, edits) {
  let [result, position] = ['', 0]
  for (const [start, end, text] of edits.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    result += code.slice(position, start) + text
    position = end
  }
  return result + code.slice(position)
}
