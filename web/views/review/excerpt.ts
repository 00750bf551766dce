import type { PassageTurn } from '../../api/types.js'

export interface Piece {
  text: string
  isQuoted: boolean
}

/** Enough on each side of a quote to tell what it is about. */
const CONTEXT_CHARS = 240

/** A turn, cut at the edges of its quotes. */
export function piecesOf({ text, marks }: PassageTurn): Piece[] {
  const edges = [0, ...marks.flatMap(({ start, end }) => [start, end])]
  return edges.map((edge, at) => ({ text: text.slice(edge, edges[at + 1]), isQuoted: at % 2 === 1 }))
}

/** Leaves out what is far from any quote. A turn with none keeps its opening. */
export function shortened(pieces: Piece[]): Piece[] {
  return pieces.map((piece, at) => {
    const letters = [...piece.text]
    if (piece.isQuoted || letters.length <= 2 * CONTEXT_CHARS) return piece
    const head = at > 0 || pieces.length === 1 ? letters.slice(0, CONTEXT_CHARS) : []
    const tail = at < pieces.length - 1 ? letters.slice(-CONTEXT_CHARS) : []
    return { ...piece, text: `${head.join('')} … ${tail.join('')}` }
  })
}
