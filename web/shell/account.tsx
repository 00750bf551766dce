import type { VNode } from 'preact'
import { useCell } from '../state/cell.js'
import { useSession } from '../state/session.js'
import { shortcutsOff } from '../state/shortcuts.js'
import { signOut } from '../state/token.js'
import { Button } from '../ui/button.js'
import { Dialog } from '../ui/dialog.js'
import { Text } from '../ui/text.js'

const SHORTCUTS = {
  '1 2 3 4 5': 'Go to a view',
  'j k': 'Move down or up a list',
  '[ ]': 'Turn the page',
  '/': 'Search',
  'p r': 'Promote or reject a candidate',
  b: 'Promote, and keep both',
  e: 'Edit',
  u: 'Undo the last decision',
  m: 'Mute or unmute a rule',
  t: 'Try a call or a request',
}

/** The keys, and who is signed in. */
export function Account({ onClose }: { onClose(): void }): VNode {
  const { me } = useSession()
  const isOff = useCell(shortcutsOff) !== undefined
  return (
    <Dialog title="Shortcuts and account" onClose={onClose}>
      <dl class="shortcuts">
        {Object.entries(SHORTCUTS).map(([keys, effect]) => (
          <div key={keys}>
            <dt>{effect}</dt>
            <dd>
              {keys.split(' ').map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <label class="check">
        <input type="checkbox" checked={!isOff} onChange={() => shortcutsOff.set(isOff ? undefined : 'true')} />
        Use single-key shortcuts
      </label>
      <p class="quiet">
        Signed in as <Text>{me.source}</Text>, with the role of {me.role}.
      </p>
      <div class="actions">
        <Button onPress={() => signOut()}>Sign out</Button>
        <Button tone="primary" onPress={onClose}>
          Close
        </Button>
      </div>
    </Dialog>
  )
}
