import { setOf } from './words.js'

/** As a bare imperative these say how to work, and so tend to hold next time too. */
const HABIT_VERBS = setOf(`use keep prefer run pass include treat call follow check verify validate import place put
  name stick leave favor favour reuse preserve pin quote escape guard assert raise throw return log prefix order
  commit push rebase wait await ask read consult rely match limit restrict omit exclude skip declare define annotate
  document mock stub store scope gate route require reject invoke specify confirm sanitize sanitise restart rebuild
  regenerate stay default let respect maintain export set target register isolate separate group derive cite`)

/** As a bare imperative these usually ask for one piece of work. */
const TASK_VERBS = setOf(`add fix make create implement build write update change remove delete rename move refactor
  replace show print give tell explain find look search open close start stop try test get go take pull fetch send
  post email notify review compare diff flag merge deploy release publish tag bump install upgrade migrate apply copy
  clone cut draft edit extract wrap split convert handle generate load save upload download parse format lint clean
  clear reset revert restore switch turn enable disable drop insert append connect configure render display hide sort
  filter count list describe summarise summarize analyse analyze investigate debug inspect identify locate select pick
  choose mark label sign submit share report record note back archive compile package ship announce monitor watch
  refresh reload rerun re-run retry sync stage stash squash checkout branch seed drain scale rotate flush dump query
  execute launch kill boot spin ping paste click press enter type fill attach assign approve reconcile calculate
  compute collect gather prepare finish complete provide expose emit catch cache extend override inject mirror
  normalize normalise strip trim resolve address reply respond answer mention link reference point focus consider
  think plan do be say see work bring hold cover capture measure reproduce simplify inline bind map join lock unlock
  mount activate initialize initialise design model state surface propagate forward align combine consolidate hardcode
  touch modify assume guess trust introduce duplicate bypass suppress silence swallow amend force allow accept
  encode decode serialize schedule poll subscribe cancel dispose free batch chain cast compose prune purge snapshot
  wash mix heat pour file visit navigate browse grab double-check tidy scan audit promote roll warm shut freeze`)

/** Verbs that mostly tell what happens, and are seldom commands. */
const TELLING_VERBS = setOf(`break fail crash hang cause lead result mean need exist live contain depend happen become
  seem appear look lose leak corrupt wipe overwrite destroy block prevent ensure avoid reduce improve help produce
  trigger expect support ignore miss cost waste drift diverge differ conflict collide race time exit die stall freeze
  slow confuse mislead mask obscure belong own know want come fall end stick grow rot vary behave act serve consume
  enforce guarantee eliminate protect defeat violate invalidate clobber erase truncate mangle refuse complain warn
  panic deadlock pollute bloat fire yield receive reach persist remain disappear vanish expire matter rely lack tend
  hurt bite blow pile suffer risk increase affect indicate represent signal communicate clarify encourage detect
  discard rewrite evaluate interpret inherit succeed land hit exceed spawn mutate shadow bounce charge pay page`)

/** Of the task verbs, those that hardly ever open a standing rule. */
const JOB_VERBS =
  setOf(`fix implement refactor rename change make investigate debug show explain tell find look try give
  remove delete replace move revert simplify convert rewrite switch drop bump upgrade increase`)

const IRREGULAR_PAST = setOf(`broke went got took lost made ran came fell blew hung ate threw wrote overwrote sent
  spent bit found kept left gave became froze brought paid`)

/** Whether a bare imperative with this verb tends to hold next time too. */
export function isHabitVerb(word: string): boolean {
  return HABIT_VERBS.has(word)
}

/** Whether a bare imperative with this verb is all but certain to ask for one piece of work. */
export function isJobVerb(word: string): boolean {
  return JOB_VERBS.has(word)
}

/** Whether a word can open a command to someone. */
export function isCommandVerb(word: string): boolean {
  const bare = word.includes('-') ? word.replace(/^(?:re|pre|hand|un)-/, '') : word
  return HABIT_VERBS.has(bare) || TASK_VERBS.has(bare)
}

/** Whether a word is a verb's plain form. */
export function isVerb(word: string): boolean {
  const bare = word.includes('-') || word.startsWith('auto') ? word.replace(/^(?:auto-?|re-|un-)/, '') : word
  return isCommandVerb(bare) || TELLING_VERBS.has(bare)
}

/** The plain form of `breaks` or `relies`, if it is a known verb. */
export function verbOfThirdPerson(word: string): string | undefined {
  if (!word.endsWith('s')) return undefined
  return [word.slice(0, -1), word.replace(/es$/, ''), word.replace(/ies$/, 'y')].find(
    (plain) => plain !== word && isVerb(plain),
  )
}

/** Whether a word is a known verb's past form. */
export function isPast(word: string): boolean {
  if (IRREGULAR_PAST.has(word)) return true
  return word.endsWith('ed') && [1, 2, 3].some((ending) => isVerb(word.slice(0, -ending)))
}
