import { Gatherer, type Piece, type Position, type Splitter, TOP } from './pieces.js'

export const LF = 0x0a
const CR = 0x0d

/** The byte that ends lines in text that opens this way: CR only when there is no LF to be seen. */
export function lineEndOf(head: Buffer): number {
  return head.includes(LF) || !head.subarray(0, -1).includes(CR) ? LF : CR
}

/** Splits UTF-8 into lines without their endings. `from` is where the first chunk stands in its file. */
export function splitLines(maxBytes: number, lineEnd: number = LF, from: Position = TOP): Splitter {
  const gatherer = new Gatherer(maxBytes)
  let start = from
  let offset = from.offset
  return {
    push(chunk): Piece[] {
      const lines: Piece[] = []
      let index = 0
      for (let stop = chunk.indexOf(lineEnd); stop >= 0; stop = chunk.indexOf(lineEnd, index)) {
        const { text, fault } = gatherer.take(chunk, index, stop)
        index = stop + 1
        lines.push({
          text: text?.endsWith('\r') ? text.slice(0, -1) : text,
          fault,
          start,
          end: offset + index,
          unfinished: false,
        })
        start = { offset: offset + index, line: start.line + 1 }
      }
      gatherer.add(chunk.subarray(index))
      offset += chunk.length
      return lines
    },
    end: (): Piece[] => (offset > start.offset ? [{ ...gatherer.take(), start, end: offset, unfinished: true }] : []),
  }
}
