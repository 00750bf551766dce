/**
 * Whether one of a row's texts holds what was typed into a search of a list. Case, backticks and extra space count for
 * nothing, so that words copied from where they are shown are found. A blank search matches every row.
 */
export function matchesSearch(search: string, texts: readonly (string | undefined)[]): boolean {
  const sought = searchForm(search)
  return sought === '' || texts.some((text) => text !== undefined && searchForm(text).includes(sought))
}

/** A text as a search compares it, for an index to keep. */
export function searchForm(text: string): string {
  // A sigma has another lower case at the end of a word, and so at the end of a search.
  return text.normalize().replaceAll('`', '').replace(/\s+/g, ' ').trim().toLowerCase().replaceAll('ς', 'σ')
}
