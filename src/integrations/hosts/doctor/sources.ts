import { existsSync } from 'node:fs'
import { lookForQuote } from '../../../learners/enforcement/sources.js'
import type { KnownItem } from '../../../learners/knowledge/items.js'
import { oneLine } from '../../../learners/knowledge/render.js'
import { isWritten, needsAllQuotes, passagesOf } from '../../../learners/knowledge/sources.js'
import type { Memory } from '../../../memory/memory.js'
import { describeLeftBehind, findLeftBehind } from '../../../memory/scopes/suggest.js'
import { IN_MEMORY } from '../../../store/sqlite/backend.js'
import { type Check, errorCheck, warningCheck } from './check.js'

const SUBJECT = 'rule'
const MAX_LISTED = 20
const QUOTED_CHARS = 80

/**
 * Lists the rules that hold nothing here, because the project's scope or their lines have changed. A missing store is
 * not created.
 */
export async function checkRuleSources(store: string, scope: string | undefined, project: string): Promise<Check[]> {
  const { open } = await import('../../../memory/open.js')
  let memory: Memory | undefined
  try {
    const exists = store.includes('://') || existsSync(store)
    memory = await open({ store: exists ? store : IN_MEMORY, scope, cwd: project, autoTidy: false })
    const checks = [
      ...(await checkScope(memory, project)),
      ...(await checkGone(memory)),
      ...(await checkEnded(memory, project)),
    ]
    if (checks.length <= MAX_LISTED) return checks
    const rest = `${checks.length - MAX_LISTED} more hold nothing for such reasons.`
    return [...checks.slice(0, MAX_LISTED), warningCheck(SUBJECT, rest, 'Run `hardwon knowledge read`.')]
  } catch (error) {
    return [errorCheck(SUBJECT, error)]
  } finally {
    await memory?.close()
  }
}

async function checkScope(memory: Memory, project: string): Promise<Check[]> {
  const left = await findLeftBehind(memory, project)
  return left
    ? [warningCheck('scope', describeLeftBehind(left), `If it is this project's, run \`${left.command}\`.`)]
    : []
}

async function checkGone(memory: Memory): Promise<Check[]> {
  const gone = (await memory.writtenRules()).filter((rule) => rule.gone)
  return gone.map(({ id, text, origin, sources }) => {
    const files = [...new Set(sources.map(({ file }) => file))].join(' or ')
    const remedy =
      origin === 'file'
        ? 'Restore the line, or change or remove its entry in .hardwon/rules.toml.'
        : 'Restore the line, or run `hardwon knowledge read` to propose what is written now. On the default branch, that also ends the rule.'
    return warningCheck(SUBJECT, `${id} holds nothing, since ${files} no longer says ${quoted(text)}`, remedy)
  })
}

/** A line may come back, as by a merge, and nothing else tells the user that its rule has ended. */
async function checkEnded(memory: Memory, project: string): Promise<Check[]> {
  const checks: Check[] = []
  for (const item of await memory.knowledge({ status: 'ended' })) {
    if (!item.bindings?.length || !(await isBack(item, project))) continue
    const detail = `${item.id} holds nothing, since it has ended, but its file says again ${quoted(item.text)}`
    checks.push(warningCheck(SUBJECT, detail, 'Run `hardwon knowledge read` to bring it back.'))
  }
  return checks
}

async function isBack(item: KnownItem, project: string): Promise<boolean> {
  const found: boolean[] = []
  for (const each of item.evidence.filter(isWritten))
    found.push((await lookForQuote({ file: each.file, quote: passagesOf(each) }, project)) === 'there')
  return needsAllQuotes(item) ? found.every(Boolean) : found.some(Boolean)
}

function quoted(text: string): string {
  const line = oneLine(text)
  return `"${line.length > QUOTED_CHARS ? `${line.slice(0, QUOTED_CHARS)}…` : line}"`
}
