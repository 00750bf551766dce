import { type ComponentChildren, createContext, type VNode } from 'preact'
import { useContext, useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { useAction } from '../api/use-action.js'
import { announce } from '../state/notice.js'
import { Button } from './button.js'
import { Failure } from './loaded.js'

interface DialogProps {
  title: ComponentChildren
  children: ComponentChildren
  onClose(): void
  /** It cannot be closed for now. */
  isLocked?: boolean
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, children, onClose, isLocked }: DialogProps): VNode {
  const element = useRef<HTMLDialogElement>(null)
  const id = useId()
  useLayoutEffect(() => {
    const dialog = element.current
    dialog?.showModal()
    // Closing is what hands the focus back.
    return () => dialog?.close()
  }, [])
  return (
    <dialog
      ref={element}
      aria-labelledby={id}
      onCancel={(event) => isLocked && event.preventDefault()}
      // A browser closes a dialog at the second Escape, whatever the page says.
      onClose={() => (isLocked ? element.current?.showModal() : onClose())}
    >
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  )
}

interface ConfirmProps extends Pick<DialogProps, 'title' | 'children'> {
  verb: string
  /** By default the act looks dangerous. */
  tone?: 'primary'
  isReady?: boolean
  /** Returns the words that announce it. */
  act(): Promise<string>
}

/** Asks before an act that is hard to take back. It goes in an `Opener`. Cancel comes first, and so has the focus. */
export function Confirm({ title, children, verb, tone, isReady = true, act }: ConfirmProps): VNode {
  const onClose = useClose()
  const progress = `“${verb}” is under way, and can no longer be cancelled.`
  const isActing = useRef(false)
  const action = useAction(async () => {
    isActing.current = true
    const done = await act().finally(() => (isActing.current = false))
    onClose()
    return done
  })
  // Going back takes the dialog away, but does not stop the act.
  useLayoutEffect(() => () => void (isActing.current && announce(progress, 'progress')), [])
  return (
    <Dialog title={title} onClose={onClose} isLocked={action.isBusy}>
      {children}
      <Failure of={action} />
      <div class="actions">
        <p class="progress" role="status">
          {action.isBusy && progress}
        </p>
        <Button onPress={onClose} isOff={action.isBusy}>
          Cancel
        </Button>
        <Button tone={tone ?? 'danger'} onPress={action.run} isOff={action.isBusy || !isReady}>
          {verb}
        </Button>
      </div>
    </Dialog>
  )
}

interface OpenerProps extends Pick<Parameters<typeof Button>[0], 'tone' | 'shortcut' | 'label'> {
  name: string
  children: VNode
}

const Close = createContext(() => {})

/** The way to close the dialog that an `Opener` has opened. */
export function useClose(): () => void {
  return useContext(Close)
}

/** A button that opens a dialog. */
export function Opener({ name, children, ...look }: OpenerProps): VNode {
  const [isOpen, setOpen] = useState(false)
  return (
    <>
      <Button {...look} onPress={() => setOpen(true)}>
        {name}
      </Button>
      {isOpen && <Close.Provider value={() => setOpen(false)}>{children}</Close.Provider>}
    </>
  )
}
