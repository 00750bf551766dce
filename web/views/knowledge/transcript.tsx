import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Background, PassageTurn } from '../../api/types.js'
import { Meta } from '../../ui/layout.js'
import { legible, Text, Time } from '../../ui/text.js'

/** Enough on each side of a quote to tell what it is about. */
const CONTEXT_CHARS = 240

/** A part of a conversation, with an item's quotes highlighted. */
export function Transcript({ passage: { session, file, turns } }: { passage: Background['passages'][number] }): VNode {
  return (
    <>
      <ol class="turns">
        {turns.map((turn, index) => (
          <Turn key={index} turn={turn} />
        ))}
      </ol>
      <Meta>
        <Text>{file ?? `Session ${session}`}</Text>
      </Meta>
    </>
  )
}

function Turn({ turn }: { turn: PassageTurn }): VNode {
  const [isWhole, setWhole] = useState(false)
  const whole = piecesOf(turn)
  const short = shortened(whole)
  return (
    <li class={turn.marks.length > 0 ? 'quoted' : undefined}>
      <Meta>
        <strong>{turn.role === 'user' ? 'User' : 'Agent'}</strong>
        <Time at={turn.at} isExact />
      </Meta>
      <p class="verbatim" dir="auto">
        {(isWhole ? whole : short).map(({ text, isQuoted }, at) =>
          isQuoted ? <mark key={at}>{legible(text)}</mark> : legible(text),
        )}
      </p>
      {short.some((piece, at) => piece !== whole[at]) && (
        <button type="button" class="link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show less' : 'Show the whole turn'}
        </button>
      )}
    </li>
  )
}

interface Piece {
  text: string
  isQuoted: boolean
}

/** A turn, cut at the edges of its quotes. */
function piecesOf({ text, marks }: PassageTurn): Piece[] {
  const edges = [0, ...marks.flatMap(({ start, end }) => [start, end])]
  return edges.map((edge, at) => ({ text: text.slice(edge, edges[at + 1]), isQuoted: at % 2 === 1 }))
}

/** Leaves out what is far from any quote. A turn with none keeps its opening. */
function shortened(pieces: Piece[]): Piece[] {
  return pieces.map((piece, at) => {
    const letters = [...piece.text]
    if (piece.isQuoted || letters.length <= 2 * CONTEXT_CHARS) return piece
    const head = at > 0 || pieces.length === 1 ? letters.slice(0, CONTEXT_CHARS) : []
    const tail = at < pieces.length - 1 ? letters.slice(-CONTEXT_CHARS) : []
    return { ...piece, text: `${head.join('')} … ${tail.join('')}` }
  })
}
