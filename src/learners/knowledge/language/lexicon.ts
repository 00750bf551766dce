import { wordSet } from '../../../events/text/word-set.js'

/** A regular expression from a template in which line breaks and the indentation after them are ignored. */
export function pattern(template: TemplateStringsArray, ...parts: (string | RegExp)[]): RegExp {
  const sources = parts.map((part) => `(?:${typeof part === 'string' ? part : part.source})`)
  return new RegExp(String.raw(template, ...sources).replace(/\n */g, ''))
}

/** A space and a capitalised word that marks the start of a sentence where punctuation does not. */
export const SENTENCE_OPENER = pattern`^ (?:Never|NEVER|Always|ALWAYS|Do|Don|Please|Remember|Avoid|Use|Run|Make|Also|But
  |I|We|You|It|The|This|That|If|When|Before|After|From)\b`

export const DETERMINERS = wordSet(
  'the a an this that these those my your our their its his her any all every each some no',
)

export const PREPOSITIONS = wordSet(`about across after against along around as at before behind below between by during
  for from in inside into like near of on onto outside over per than through to under until via with within without`)

export const SUBJECTS = wordSet(
  `i you we he she it they there everything nothing everyone nobody someone people things`,
)

export const SUBORDINATORS =
  wordSet(`if when whenever unless because since while where which who whose that what whether
  how why once although though so`)

export const AUXILIARIES =
  wordSet(`is are was were am will would can could may might must should shall does did has have
  had cannot isn't aren't wasn't weren't won't wouldn't can't couldn't doesn't don't didn't hasn't haven't shouldn't
  mustn't it's that's there's they're we're you're i'm it'll that'll you'll we'll they'll i'll you'd we've you've i've
  dont doesnt wont cant isnt arent`)

const OTHER_FUNCTION_WORDS =
  wordSet(`and or but not nor then also just only always never first next last finally now here
  please up out off down them me us do be been too very most more even still again instead otherwise both either such
  one step part bit`)

const FUNCTION_WORDS = new Set(
  [DETERMINERS, PREPOSITIONS, SUBJECTS, SUBORDINATORS, AUXILIARIES, OTHER_FUNCTION_WORDS].flatMap((set) => [...set]),
)

export function isFunctionWord(word: string): boolean {
  return FUNCTION_WORDS.has(word)
}

/** One word of normalised text, in which code counts as a word. Ranges replace `\p{L}`, which is slow to compile. */
export const WORD = /[\w\u00c0-\u1fff\u3040-\ud7ff`"“$@~/.-][\w\u00c0-\u1fff\u3040-\ud7ff`"”'$@~/.=+-]*/g

/** Approximates a letter of any script. */
export const LETTER = /[a-zA-Z\u00c0-\u1fff\u3040-\ud7ff]/

export function splitWords(norm: string): string[] {
  return (norm.match(WORD) ?? []).map((word) => (word.endsWith('.') ? word.slice(0, -1) : word))
}

/** A crude stem, enough to see `diffing`, `diffs` and `diff` as one word. */
function stem(word: string): string {
  return word.replace(/(?<=.{3})(?:ation|ment|ing|ed|es|s)$/, '').replace(/(?<=.{3})e$|(?<=(.))\1$/, '')
}

/** The stems of a text's content words, code included. */
export function contentStems(text: string): Set<string> {
  const words = text.toLowerCase().match(/[a-z0-9\u00c0-\u1fff\u3040-\ud7ff]+/g) ?? []
  return new Set(words.filter((word) => word.length > 1 && !isFunctionWord(word)).map(stem))
}

/** How many content stems two texts have in common. */
export function sharedStems(a: string, b: string): number {
  const other = contentStems(b)
  return [...contentStems(a)].filter((word) => other.has(word)).length
}

/** As a bare imperative, these say how to work, and so tend to apply next time too. */
export const HABITUAL_VERBS =
  wordSet(`use keep prefer run pass include treat call follow check verify validate import place put
  name stick leave favor favour reuse preserve pin quote escape guard assert raise throw return log prefix order
  commit push rebase wait await ask read consult rely match limit restrict omit exclude skip declare define annotate
  document mock stub store scope gate route require reject invoke specify confirm sanitize sanitise restart rebuild
  regenerate stay default let respect maintain export set target register isolate separate group derive cite`)

/** As a bare imperative these usually ask for one piece of work. */
const TASK_VERBS = wordSet(`add fix make create implement build write update change remove delete rename move refactor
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

/** Verbs that mostly describe what happens, and are seldom imperatives. */
const DESCRIPTIVE_VERBS =
  wordSet(`break fail crash hang cause lead result mean need exist live contain depend happen become
  seem appear look lose leak corrupt wipe overwrite destroy block prevent ensure avoid reduce improve help produce
  trigger expect support ignore miss cost waste drift diverge differ conflict collide race time exit die stall freeze
  slow confuse mislead mask obscure belong own know want come fall end stick grow rot vary behave act serve consume
  enforce guarantee eliminate protect defeat violate invalidate clobber erase truncate mangle refuse complain warn
  panic deadlock pollute bloat fire yield receive reach persist remain disappear vanish expire matter rely lack tend
  hurt bite blow pile suffer risk increase affect indicate represent signal communicate clarify encourage detect
  discard rewrite evaluate interpret inherit succeed land hit exceed spawn mutate shadow bounce charge pay page`)

/** As a bare imperative, these almost always ask for one piece of work. */
export const ONE_OFF_VERBS =
  wordSet(`fix implement refactor rename change make investigate debug show explain tell find look try give
  remove delete replace move revert simplify convert rewrite switch drop bump upgrade increase`)

const IRREGULAR_PAST = wordSet(`broke went got took lost made ran came fell blew hung ate threw wrote overwrote sent
  spent bit found kept left gave became froze brought paid`)

/** Whether a word can open an imperative. */
export function isImperativeVerb(word: string): boolean {
  const bare = word.replace(/^(?:re|pre|hand|un)-/, '')
  return HABITUAL_VERBS.has(bare) || TASK_VERBS.has(bare)
}

/** Whether a word is the base form of a known verb. */
export function isVerb(word: string): boolean {
  const bare = word.replace(/^(?:auto-?|re-|un-)/, '')
  return isImperativeVerb(bare) || DESCRIPTIVE_VERBS.has(bare)
}

/** The base form of `breaks` or `relies`, if it is a known verb. */
export function verbOfThirdPerson(word: string): string | undefined {
  if (!word.endsWith('s')) return undefined
  return [word.slice(0, -1), word.replace(/es$/, ''), word.replace(/ies$/, 'y')].find(
    (plain) => plain !== word && isVerb(plain),
  )
}

export function isPast(word: string): boolean {
  if (IRREGULAR_PAST.has(word)) return true
  return word.endsWith('ed') && [1, 2, 3].some((ending) => isVerb(word.slice(0, -ending)))
}

/** Words that say that something goes wrong. */
export const HARM = pattern`\b(?:fail|break(?!point|down|fast)|broke|crash|hang(?:s|ing)?\b|hung\b|corrupt|los(?:e|es|t|s|ing)\b|leak|wip(?:e|ing)
  |overwr|destr[ou]|clobber|eras|nuk|truncat|mangl|silent|stale|drift|diverg|flak|slow|wrong|incorrect|invalid|bug(?:s|gy)\b
  |errors? out|errors\b|throws?\b|raises\b|reject|refus|block(?:s|ed)\b|deadlock|rac(?:e|es|y|ing)\b|conflict|collid|collision
  |times? out|timed out|stall|freez|stuck|confus|mislead|mask(?:s|ed)\b|hid(?:es|den)\b|obscur|wast|expensive|cost(?:s|ly)\b
  |unsafe|insecure|dangerous|risk|vulnerab|brittle|fragile|unreliab|inconsisten|unexpected|unpredictab|regress|outage
  |downtime|pollut|bloat|nois[ey]|miss(?:es|ed)\b|ignored|dropped|drops\b|deletes\b|deleted|discard|stripped|skipped|skips\b
  |defeat|violat|bypass(?:es)\b|expos(?:es|ed)\b|orphan|panic|dies?\b|kills\b|killed|blows? up|blew up|falls? over|goes down
  |went down|t(?:akes?|ook) down|goes red|out of (?:sync|date|memory)|too (?:late|long|many|much|large|big)|hard(?:er)? to
  |impossible|false (?:positive|negative)|gone\b|disappear|vanish|garbage|mess(?:es|ed|y)?\b|forever|twice|deprecated|rate.limit|complain
  |irreversibl|unrecoverabl|no effect|no-op|problems\b|trouble|mistakes|oom\b|injection|duplicat(?:es|ed|ion)\b|churn
  |attack|exploit|ambigu|desync|surpris|error-prone|unbounded|untrusted|hide\b|frozen|obsolete|outdated|unstable|racy|rots?\b|harm(?:s|ful)?\b
  |hurts|starv|exhaust|overflow|infinite|clutter|burns|undefined behavio|nondetermin|non-determin|swallow|revert(?:s|ed)\b|angry|furious
  |(?:looks?|seems?) \w+ (?:and|but|when|even)\b)
  |\b(?:won't|will not|will never|can't|cannot|doesn't|does not|wouldn't|no longer|never (?:gets?|\w+s))\b`

/** Words that say that one thing causes or prevents another. */
export const EFFECT = pattern`\b(?:prevent(?:s|ing)?|ensur(?:es|ing)|avoid(?:s|ing)|keeps|guarantees|protects|reduces|eliminates
  |improves|enables|allows|lets|helps|saves|preserves|catches|makes|caus(?:e|es|ed|ing)|leads? to|results? in|triggers
  |forces|means|requires|relies|depends|expects|would|will|'ll|ends? up|automatically|gives|provides|easier|faster|safer|cheaper|clearer|source of truth
  |(?:auto-?|re)?generated)\b`

/** A subject that refers to what was just said. */
export const ANAPHORIC_SUBJECT = /^(?:it|they|this|that|these|those|both|doing (?:so|this|that)|such)\b/

/** Words that limit a statement to the current task. */
export const TEMPORARY = pattern`\b(?:for now|right now|this time|just this once|for the moment|at the moment|today|tonight
  |tomorrow|this (?:morning|afternoon|week)|(?<!not )yet|temporarily|in a (?:sec|second|minute|moment)
  |for this (?:one|task|pr|change|run|session|fix|ticket))\b`

/** Words of someone who asks for work or reports on it, rather than stating how work is done. */
export const CONVERSATIONAL = pattern`\b(?:i (?:want|need|think|guess|see|got|just|was|am|have|don't|tried|wonder|noticed|mean)|i'd|i'm
  |i'll|i've|let'?s|can (?:you|we)|could (?:you|we)|maybe|seems|looks like|thanks|help me|you (?:just|did|added|made))\b`

/** A phrase that is only a reference to something said before, such as `that step`. */
export const PRONOUN =
  /^(?:do(?:ing)? )?(?:it|that|this|them|those|these|so)(?: (?:step|part|one|bit|check|flag|command))?$/

/** Points at a file without naming it. */
export const THAT_FILE = /\bth(?:at|is) file\b/i
