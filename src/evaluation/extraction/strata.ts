import { digest } from '../../events/digest.js'

/** The turns within a range of lengths, in characters. */
export interface Stratum {
  shortest: number
  longest: number
  turns: number
  drawn: number
}

/** Quartiles. They are of one size and give equally, so a sample's rates estimate the whole's with no weighting. */
const STRATA = 4

/** Draws evenly from each quarter by length. The result depends on the seed and the items, never on their order. */
export function drawStratified<Item extends { id: string; text: string }>(
  items: readonly Item[],
  size: number,
  seed: string,
): { drawn: Item[]; strata: Stratum[] } {
  const ranked = items.map((item) => ({ item, length: item.text.length, lot: digest(seed, item.id) }))
  const byLot = (a: { lot: string }, b: { lot: string }): number => (a.lot < b.lot ? -1 : 1)
  ranked.sort((a, b) => a.length - b.length || byLot(a, b))
  const edge = (index: number): number => Math.floor((index * ranked.length) / STRATA)
  const groups = Array.from({ length: STRATA }, (_, index) => ranked.slice(edge(index), edge(index + 1)))
  // Dealt in rounds, so a person who stops labelling early still has every length.
  const dealt = groups
    .flatMap((group) => group.toSorted(byLot).map((entry, round) => ({ ...entry, group, round })))
    .sort((a, b) => a.round - b.round || byLot(a, b))
    .slice(0, size)
  const strata = groups
    .filter((group) => group.length > 0)
    .map((group) => ({
      shortest: group[0]?.length ?? 0,
      longest: group.at(-1)?.length ?? 0,
      turns: group.length,
      drawn: dealt.filter((entry) => entry.group === group).length,
    }))
  return { drawn: dealt.map(({ item }) => item), strata }
}
