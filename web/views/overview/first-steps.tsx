import type { VNode } from 'preact'
import { Code } from '../../ui/text.js'

const STEPS = {
  'hardwon learn': 'Learn from the logs that your agents have already written.',
  'hardwon init': 'Connect your agents, so that they hear what was learned. It asks before it changes anything.',
  'hardwon remember "Use pnpm, not npm."': 'Tell it something yourself.',
}

export function FirstSteps(): VNode {
  return (
    <section class="card first-steps">
      <h2>Nothing has been learned here yet</h2>
      <p class="quiet">Run one of these in your project. This page catches up when you come back to it.</p>
      <ol class="steps">
        {Object.entries(STEPS).map(([command, purpose]) => (
          <li key={command}>
            <p>{purpose}</p>
            <Code>{command}</Code>
          </li>
        ))}
      </ol>
    </section>
  )
}
