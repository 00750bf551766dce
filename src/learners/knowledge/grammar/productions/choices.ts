// Rules that say what to use: `N0, not N1`, and `always use N0` where its rivals are known.

import type { Binding } from '../../../../events/bindings.js'
import { pattern } from '../../language/lexicon.js'
import { AIM, RUNNING_PURPOSE, WHOLE_PURPOSE } from '../clauses.js'
import { COMMIT } from '../git.js'
import { commandsOf, isRunnable, type Name } from '../names.js'
import { ALWAYS, hasName, MANY, nameIn, namesIn, ONE, oneOrMore, RUN, spelled, whole } from '../phrases.js'
import { areAlternatives, firstWord, RUNNER } from '../programs.js'
import { readBan } from './bans.js'
import { type Directive, limited } from './directive.js'

const CHOOSE = pattern`${ALWAYS}(?:${RUN}|let's use|be (?:using|running)|prefer|stick (?:to|with)|go (?:with|through)|switch to|commit (?:via|through)|we're on|it's|(?:the |our )?package manager is|(?:this|the|our) (?:repo|repository|project|codebase|team) uses
  |(?:run|execute|invoke|install|manage|add|prefix) (?:(?:all|the|any|every|new|N\d+) )*(?:[a-z]+s|everything|N\d+) (?:with|via|through|using)) `
const FOR_ALL = `(?: ${WHOLE_PURPOSE.source})?`
const NOT = pattern`,? (?:and |but )?(?:not|never)|, no|,? instead of|,? rather than| over| in place of`
const WANTED = `(?<wanted>${MANY.source})`
const UNWANTED = `(?<unwanted>${MANY.source})`

const CONTRASTS = [
  pattern`${CHOOSE}?${WANTED}${FOR_ALL}${NOT} (?:${RUN} |with )?${UNWANTED}${FOR_ALL}`,
  pattern`(?:instead of|rather than|not) (?:${RUN} )?${UNWANTED},? ${CHOOSE}?${WANTED}`,
  pattern`${UNWANTED} is wrong, ${CHOOSE}${WANTED}`,
  pattern`we(?:'ve| have)? (?:switched|moved|migrated) from ${UNWANTED} to ${WANTED}`,
].map(whole)
/** It mends one place if the names are code, and is about the way of working only if they are rival programs. */
const MEANT = /^(?:i meant|(?:(?:that|it) )?should(?: be| have been|'ve been)) (?=(N\d+),? not (N\d+)$)/
/** Between the pairs of `N0 not N1, N2 not N3`. */
const NEXT_CONTRAST = /(?<=(?:not|instead of) N\d+),? (?:and )?(?=N\d+,? (?:not|instead of) )/

const MANAGER = '(?: (?:as (?:the |its |our )?)?package manager(?: and \\w+)?| workspaces)?'
const CHOICES = [
  pattern`${CHOOSE}(?<wanted>${ONE})(?:(?:,| or|, or) ${ONE})*${MANAGER}(?:${FOR_ALL}| ${RUNNING_PURPOSE})(?: only)?`,
  pattern`(?<wanted>N\d+) (?:only|is (?:the|our) (?:only |required )?package manager)`,
  pattern`this is an? (?<wanted>N\d+) (?:project|repo|repository|monorepo|workspace)`,
  pattern`all (?:\S+ )?(?:commands|scripts|tests) (?:must|should) (?:be run (?:with|via|through|using)|use|be prefixed with) (?<wanted>${ONE})`,
].map(whole)
const FOR_GITHUB = whole(pattern`${CHOOSE}(?<wanted>${ONE}) (?:for|to interact with) (?:all |any )?github\b.*`)

const NODE_INSTALLS = {
  npm: ['npm install', 'npm ci'],
  pnpm: ['pnpm install', 'pnpm add'],
  yarn: ['yarn install', 'yarn add'],
  bun: ['bun install', 'bun add'],
}
const GLOBAL = / (?:-g|--global)\b/
const PIP_INSTALLS = ['pip install', 'pip3 install']
const PYTHONS = ['python', 'python3']

/** What a clause says to use, if that is all that it says. */
export function chosenName(core: string, names: readonly Name[]): Name | undefined {
  if (!hasName(core)) return undefined
  const wanted = CHOICES.map((wording) => wording.exec(core.replace(AIM, ''))).find(Boolean)?.groups?.wanted
  return namesIn(wanted, names)[0]
}

/** `Use N0, not N1` is a ban on `N1` that offers `N0`. Returns nothing if the clause has no such contrast. */
export function readContrast(directive: Directive): Binding[] | undefined {
  const { names } = directive
  const core = directive.core.replace(MEANT, (opening, wanted, unwanted) =>
    areAlternatives(spelled(wanted, names), spelled(unwanted, names)) ? 'use ' : opening,
  )
  if (!/\b(?:not?|never|instead|rather|over|place|from|wrong)\b/.test(core)) return undefined
  const pairs = core.split(NEXT_CONTRAST).map((part) => CONTRASTS.map((each) => each.exec(part)).find(Boolean)?.groups)
  if (!pairs.every(Boolean)) return undefined
  const isForOneCase =
    /\bprefer\b/.test(core) ||
    (!directive.opens && core.startsWith('N')) ||
    (directive.topical && !/\b(?:always|never)\b/.test(core))
  return pairs.flatMap((pair) => {
    const [instead] = namesIn(pair?.wanted, names)
    const unwanted = namesIn(pair?.unwanted, names)
    // Between two identifiers or flags, a contrast is mostly advice for one case.
    const isPlain = ({ kind }: Name): boolean => kind !== 'flag' && (kind !== 'code' || !isForOneCase)
    if (!unwanted.every(isPlain) || unwanted.some(({ kind, text }) => kind === 'word' && /[A-Z_]/.test(text))) return []
    return readBan({ ...directive, core: `never use ${pair?.unwanted}`, instead })
  })
}

/** A ban on the known rivals of what a clause chooses, less those that the file itself goes on to use. */
export function readChoice(directive: Directive): Binding[] {
  const { core, names, subject, setting } = directive
  if (namesIn(FOR_GITHUB.exec(core)?.groups?.wanted, names)[0]?.text === 'gh')
    return [{ type: 'check', when: { run: ['curl', 'wget'], text: String.raw`api\.github\.com` }, instead: 'gh api' }]
  const name = chosenName(core, names) ?? (subject === 'packages' ? nameIn(core, names) : undefined)
  const chosen = name && isRunnable(name) ? commandsOf(name.text)[0]?.text : undefined
  if (!chosen || /\bprefer\b/.test(core) || setting.area) return []
  if (namesIn(core, names).some(({ text }) => areAlternatives(text, chosen) && !/^python/.test(text))) return []
  if (/^(?:always |only )?commit\b/.test(core))
    return chosen.startsWith('git ') ? [] : [limited({ type: 'forbid', command: COMMIT, instead: chosen }, setting)]
  // `Run N0` gives one step, and says nothing about other ways to run its program.
  if (/^(?:run|execute|call) N\d+$/.test(core) && RUNNER.exec(chosen)?.[0] !== chosen && RUNNER.test(chosen)) return []
  const shown = directive.project().commands.filter((command) => !GLOBAL.test(command))
  const { rivals, instead = chosen, except } = rivalsOf(chosen)
  const used = rivals.filter((rival) => shown.some((command) => `${command} `.startsWith(`${rival} `))).map(firstWord)
  const [first, ...others] = rivals.filter((rival) => !used.some((program) => rival.startsWith(program)))
  if (!first) return []
  if (others.length === 0 && !except) return [limited({ type: 'forbid', command: first, instead }, setting)]
  const when = oneOrMore([first, ...others])
  return [limited({ type: 'check', when, ...(except && { except }), instead }, setting)]
}

function rivalsOf(chosen: string): { rivals: string[]; instead?: string; except?: string[] } {
  if (chosen in NODE_INSTALLS) {
    const others = Object.entries(NODE_INSTALLS).filter(([manager]) => manager !== chosen)
    return { rivals: others.flatMap(([, installs]) => installs), except: ['npm install --global'] }
  }
  if (/^(?:uv|poetry|pdm)(?: add)?$/.test(chosen)) return { rivals: PIP_INSTALLS }
  const runner = RUNNER.exec(chosen)?.[0]
  if (!runner) return { rivals: [] }
  const program = firstWord(chosen.slice(runner.length + 1))
  if (/^[a-z][\w-]*$/.test(program) && program !== 'python')
    return { rivals: [program], instead: `${runner} ${program}` }
  const runsPython = /^(?: python)?$/.test(chosen.slice(runner.length)) && runner !== 'bundle exec'
  // A one-line program seldom needs the project's environment.
  return { rivals: runsPython ? PYTHONS : [], instead: runner, except: PYTHONS.map((python) => `${python} -c`) }
}
