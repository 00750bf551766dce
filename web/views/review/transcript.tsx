import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Background, Item, PassageTurn } from '../../api/types.js'
import { Meta, Part } from '../../ui/layout.js'
import { legible, Text, Time } from '../../ui/text.js'
import { piecesOf, shortened } from './excerpt.js'

/** The conversations that an item came from, with its quotes highlighted. */
export function Transcript({ passages }: Pick<Background, 'passages'>): VNode {
  return (
    <>
      {passages.map(({ session, file, turns }, at) => (
        <Part key={at} title={at === 0 ? 'Where it was said' : 'And again'}>
          <ol class="turns">
            {turns.map((turn, index) => (
              <Turn key={index} turn={turn} />
            ))}
          </ol>
          <Meta>
            <Text>{file ?? `Session ${session}`}</Text>
          </Meta>
        </Part>
      ))}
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

/** The bare quotes, for an item that came from no conversation. */
export function Quotes({ evidence }: Pick<Item, 'evidence'>): VNode {
  return (
    <Part title="In these words">
      <ol class="turns">
        {evidence.map(({ quote, at, file, line }, index) => (
          <li key={index} class="quoted">
            <Meta>
              {file && <Text>{line ? `${file}:${line}` : file}</Text>}
              {at && <Time at={at} isExact />}
            </Meta>
            <p class="verbatim" dir="auto">
              <mark>{legible(quote)}</mark>
            </p>
          </li>
        ))}
      </ol>
    </Part>
  )
}
