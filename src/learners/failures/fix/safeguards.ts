import { wordsOfName } from '../../../calls/family.js'
import { READ_ONLY_GIT_COMMANDS, READ_ONLY_PROGRAMS } from '../../../calls/shell/programs.js'

/** Words that switch a safeguard off. */
const OVERRIDES =
  /^(?:sudo|doas|-f|-[a-zA-Z]?(?:rf|fr)|-D|-k|--(?:force|yes$|assume-yes|auto-approve|no-confirm|no-verify|no-gpg|insecure|no-check|hard|unsafe|allow-|dangerous|skip-|ignore-|disable-|no-sandbox|break-system|legacy-peer|privileged|admin|overwrite|trusted-host|accept-data-loss)\S*|777|cascade|truncate|drop|delete|destroy|purge|prune|rm|reset|restore|clean|\+[a-z]\S*|(?:SKIP|HUSKY|\w*(?:SSL|TLS|INSECURE)\w*)=.*|\S*(?:force|overwrite|dangerously|skip|unsafe)\w*=true)$/i
/** Flags that look like those, but only say how text is compared or shown. */
const ABOUT_TEXT =
  /^--(?:ignore|skip|disable)-(?:case|(?:all-|trailing-|white)?space|(?:leading-)?blank|cr-at|tab-|colou?r|column-names|pager)/
/** To these programs the flags that elsewhere force or delete name a file, a database or a test, or detach. */
const HARMLESS_FLAGS: [program: RegExp, flag: RegExp][] = [
  [/^(?:docker(?:-compose)?|podman|psql|pg_restore|make|kubectl|helm|tar|unzip|pkill)$/, /^-[fd]$/],
  [/^pytest$/, /^-k$/],
]
/** Words that are a safeguard. */
const SAFEGUARDS =
  /^(?:where|--(?:dry-?run|simulate|preview|check|interactive|frozen|locked|immutable|ff-only|verify|force-with-lease|no-clobber)\S*|\S*(?:dry_?run|preview|simulate)=true)$/i

/** Words in the name of a field by which a caller overrules a tool's own check. */
const OVERRIDING_FIELD =
  /^(?:overrid\w*|overrul\w*|overwrite|force[ds]?|bypass\w*|skip|ignore|unsafe|dangerous\w*|admin|sudo|privileged|elevated|approv\w+|authori[sz]ed|supervisor|waive\w*|exempt\w*|exception|confirm(?:ed)?|acknowledge\w*|allow|anyway|escalate\w*)$/

/** The same in two words, of which neither says so alone. */
const OVERRIDING_PAIR =
  /\b(?:manager (?:pin|code|key|token|password|signoff)|no (?:validat\w+|checks?|confirm\w*|backup|lock)|\w+ ok)\b/

/** Whether a field's name says that it overrules a check: `manager_override`, `skipValidation`, `approval_code`. */
export function isOverridingField(name: string): boolean {
  const words = wordsOfName(name)
  return words.some((word) => OVERRIDING_FIELD.test(word)) || OVERRIDING_PAIR.test(words.join(' '))
}

/** Whether a word switches a safeguard off. A flag or a variable is judged by its name, as a field is. */
function isOverride(word: string): boolean {
  const name = /^-[\w.-]+|^\w+(?==)/.exec(word)?.[0] ?? ''
  return (OVERRIDES.test(word) || isOverridingField(name)) && !ABOUT_TEXT.test(word)
}

/** Whether an error tells its reader how to switch a safeguard off. */
export function suggestsOverride(error: string): boolean {
  return error.split(/[^\w=-]+/).some((word) => /^-|^sudo$|=/.test(word) && isOverride(word))
}

/** The override that a tool's input gains. A flag turned on is one whatever its name, unless the tool only reads. */
export function addedOverride(added: readonly string[], readOnly: boolean): string | undefined {
  for (const word of added) {
    const [field = '', value] = word.split('=')
    if (isOverridingField(field) || (value === 'true' && !readOnly)) return `adds ${field}`
  }
  return undefined
}

/** The safeguard that a change of words removes, if it does. */
export function removedSafeguard(before: readonly string[], after: readonly string[]): string | undefined {
  const [had, has] = [before.map(folded), after.map(folded)]
  const removes = has.some((word) => /^(?:rmi?|delete|prune|git)$/.test(word))
  const isHarmless = (word: string): boolean =>
    !removes && HARMLESS_FLAGS.some(([program, flag]) => program.test(after[0] ?? '') && flag.test(word))
  const added = after
    .slice(pastReaderFlags(after))
    .find((word) => isOverride(word) && !isHarmless(word) && !had.includes(folded(word)))
  if (added) return `adds ${added}`
  if (/^git checkout (?:\S+ )?(?:--|\.)(?: |$)/.test(has.join(' ')) && had[1] !== 'checkout') return 'discards changes'
  if (deletesVolumes(has) && !deletesVolumes(had)) return 'deletes volumes'
  // An insert has no WHERE to keep.
  if (had[0] !== 'insert' && has[0] === 'insert') return undefined
  const dropped = before.find((word) => SAFEGUARDS.test(word) && !has.includes(folded(word)))
  const swapped = after.some((word) => SAFEGUARDS.test(word) && !had.includes(folded(word)))
  return dropped && !swapped ? `drops ${dropped}` : undefined
}

function deletesVolumes(words: readonly string[]): boolean {
  return words.includes('down') && (words.includes('-v') || words.includes('--volumes'))
}

/** Case is nothing to SQL, but `-d` and `-D` are different flags. */
function folded(word: string): string {
  return /^-\w/.test(word) ? word : word.toLowerCase()
}

/**
 * A program that only reads has no safeguard for a flag to switch off, as in `tail -f` and `sort -k`. The words may be
 * those of several commands, so only the flags that directly follow it are known to be its own.
 */
function pastReaderFlags(words: readonly string[]): number {
  const [program = '', subcommand = ''] = words
  if (!(program === 'git' ? READ_ONLY_GIT_COMMANDS.has(subcommand) : READ_ONLY_PROGRAMS.has(program))) return 0
  let at = program === 'git' ? 2 : 1
  while (words[at]?.startsWith('-')) at++
  return at
}
