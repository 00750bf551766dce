import type { VNode } from 'preact'
import { selecting, useRoute } from '../../state/route.js'
import { Choices } from '../../ui/filters.js'
import { Items } from './items.js'
import { Reflexes } from './reflexes.js'

const KINDS = [
  { name: 'All' },
  { name: 'Procedures', value: 'procedure' },
  { name: 'Lessons', value: 'lesson' },
  { name: 'Facts', value: 'fact' },
  { name: 'Reflexes', value: 'reflex' },
]

export function Knowledge(): VNode {
  const kinds = <Choices label="Kind" param="kind" choices={KINDS} also={{ ...selecting(undefined), try: undefined }} />
  return useRoute().params.kind === 'reflex' ? <Reflexes kinds={kinds} /> : <Items kinds={kinds} />
}
