import { createInterface, emitKeypressEvents, type Key } from 'node:readline'

/** The keyboard and screen of a review. */
export class Terminal {
  /** Keys typed while a decision is being stored are not lost. */
  private readonly typed: string[] = []
  private wake: (() => void) | undefined

  constructor() {
    emitKeypressEvents(process.stdin)
    this.listen()
  }

  show(text: string): void {
    process.stdout.write(`${text}\n`)
  }

  /** The next key. Ctrl-C, Ctrl-D and the end of input come as `q`. */
  async key(): Promise<string> {
    while (this.typed.length === 0) {
      await new Promise<void>((resolve) => {
        this.wake = resolve
      })
    }
    return this.typed.shift() as string
  }

  /** A line to edit. Undefined if Escape or Ctrl-C gives it up. */
  line(prompt: string, initial = ''): Promise<string | undefined> {
    this.close()
    const editor = createInterface({ input: process.stdin, output: process.stdout, prompt, escapeCodeTimeout: 50 })
    const onKey = (_text: string, key: Key): void => void (key.name === 'escape' && editor.close())
    return new Promise((resolve) => {
      let answer: string | undefined
      process.stdin.on('keypress', onKey)
      editor.once('SIGINT', () => editor.close())
      editor.once('line', (line) => {
        answer = line
        editor.close()
      })
      editor.once('close', () => {
        process.stdin.off('keypress', onKey)
        if (answer === undefined) this.show('')
        // The key that ended the line is still being delivered.
        setImmediate(() => {
          this.listen()
          resolve(answer)
        })
      })
      editor.prompt()
      editor.write(initial)
    })
  }

  close(): void {
    process.stdin.off('keypress', this.onKey).off('end', this.onEnd).setRawMode(false).pause()
  }

  private listen(): void {
    process.stdin.on('keypress', this.onKey).on('end', this.onEnd).setRawMode(true).resume()
  }

  private readonly onKey = (text: string | undefined, { name, ctrl }: Key): void => {
    if (!ctrl) this.press(name ?? text ?? '')
    else if (name === 'c' || name === 'd') this.press('q')
  }

  private readonly onEnd = (): void => this.press('q')

  private press(key: string): void {
    this.typed.push(key)
    this.wake?.()
  }
}
