/**
 * Whether one of a row's texts holds what was typed into a search of a list. Case, backticks and extra space count for
 * nothing, so that words copied from where they are shown are found. A blank search matches every row.
 */
export function matchesSearch(search: string, texts: readonly (string | undefined)[]): boolean {
  const sought = comparable(search)
  return sought === '' || texts.some((text) => text !== undefined && comparable(text).includes(sought))
}

function comparable(text: string): string {
  // Unlike lower case, upper case is the same for a letter wherever in a word it stands.
  return text.normalize().replaceAll('`', '').replace(/\s+/g, ' ').trim().toUpperCase()
}
