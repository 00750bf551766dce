// Tells a request for an action from a question or a report about it. Words come in lower case, with no apostrophes.

/** What a clause does with the action that it names. */
export type SpeechAct =
  | (typeof QUESTIONS)[number]
  | 'request'
  | 'report'
  | 'how-to'
  | 'permission'
  | 'advice'
  | 'why'
  | 'condition'
  | 'doubt'
  | 'hearsay'
  | 'refusal'

/** Questions that ask for a fact. An intent that was taught with one of them may be asked with another. */
export const QUESTIONS = ['what', 'where', 'when', 'who', 'how', 'yes-no', 'did'] as const

const SUBJECT =
  'i|im|ive|ill|id|we|weve|you|youre|youve|youll|u|he|hes|she|shes|they|theyre|theyve|it|its|someone|somebody|nobody|there|theres'
const DETERMINER = 'my|our|your|his|her|their|the|this|that|these|those|an?'
const AUXILIARY = 'am|is|are|was|were|has|had|been|got|gets|does|did|will|would|can|could|seems?|looks|keeps|kept'
const NEGATIVE_AUXILIARY = '(?:is|are|was|were|has|have|had|do|does|did|wo|would|ca|could|should)nt'
const PAST_VERB = '[a-z]{2,}[a-df-z]ed'
const BEFORE_QUESTION =
  '^(?:(?:at|by|for|from|in|on|to) )?|(?:tell (?:me|us)|know|ask|explain|out|see|check|wonder|wondering) '

/** Words that open a clause and change nothing in it. */
const LEAD_IN =
  /^(?:(?:please|pls|kindly|hi|hello|hey|ok|okay|yes|yeah|no|oh|um|so|and|but|then|now|also|just|actually|sorry|thanks|because|since|already|yesterday|today)(?: |$))+/

/** Politeness that is worded as a condition, a doubt or a question. */
const COURTESY = opening(
  '(?:i (?:was |am )?|im )?(?:just )?(?:wonder|wondering|wondered|hoping) (?:if |whether |that )?you (?:could|can|would|might)',
  '(?:it would be|itd be|i would be|id be|i would|id) (?:great|nice|grateful|appreciate|love|like)(?: it)? if you(?: could| would)?',
  '(?:do you think you (?:could|can)|would you mind|do you mind|(?:would you be|are you) able to)',
  '(?:is it|would it be) possible for you to',
  '(?:is there )?any (?:chance|way) (?:that )?you (?:could|can)',
)
const POLITE_ASIDE = anyOf(
  'if (?:at all )?possible|(?:if|when) you (?:can|could|would|please|(?:get|have) a (?:chance|moment|minute))$',
)

/** How a request opens, up to its verb. */
const ASKING = opening(
  '(?:can|could|would|will) (?:you|u|someone|somebody)',
  '(?:can|could|may) (?:i|we) (?:please|get|have)',
  '(?:i|we|id|wed)(?: would| really| just| still| urgently| also| do)* (?:want|wanna|need|like|love|wish|must|have to|gotta|demand|request)',
  '(?:i am|im|we are) (?:asking|requesting|looking|writing|calling|ready)',
  '(?:i have|ive|i) decided to',
  'you (?:can|may|should|must|need to|have to)',
  'lets|help(?: me| us)?|go ahead',
)

/** The first that matches a clause gives its speech act. Each has English patterns, then words of other languages. */
const PATTERNS: [SpeechAct, ...string[]][] = [
  [
    'hearsay',
    `(?:said|says|told|tells|wrote|claims|claimed|heard|suggested|suggests|recommended|advised|asked|asks|threatened|according to)`,
    '(?:he|she|they|wife|husband|boss|friend) wants?',
    'sagte|gesagt|dijo|disse|сказала?|他说|她说|听说',
  ],
  [
    'refusal',
    '(?:instead of|rather than|hold off|avoid|refuse to|(?:changed?|changing) my mind about|forget about|nevermind|no longer (?:want|need) to|^or not|kidding|joking)',
  ],
  [
    'why',
    'why|whyd|whys|how come|what made|warum|wieso|weshalb|pourquoi|por qué|perché|waarom|почему|зачем|为什么|為什麼|为何|なぜ|どうして|ทำไม|왜',
  ],
  ['yes-no', '(?:tell (?:me|us)|know|ask|out|see|check|wonder|wondering) (?:if|whether)'],
  [
    'condition',
    'if|whether|unless|suppose(?! to)|supposing|imagine|assuming|hypothetically|remind (?:me|us) to|in case|as long as|provided that|lets say|^say i|were i to',
    `(?:before|after|once|until) (?:${SUBJECT}|${DETERMINER}|[a-z]+ing)|(?<=[a-z] )(?<!(?:me|us|know|out|see|check) )when(?:ever)? (?:${SUBJECT}|${DETERMINER})`,
    'wenn|falls(?= ich)|^si|если|如果|要是|假如|もし|ถ้า|만약',
  ],
  [
    'advice',
    '(?:should|shall|must|ought) (?:i|we)|(?:do|would|will) (?:i|we) (?:really )?(?:need|have) to|(?:do )?you (?:think|recommend|suggest|advise)',
    '(?:is it|would it be) (?:an? )?(?:ok|okay|wise|safe|better|best|worth|good|bad|too late)|would you ever',
    'sollt?e? ich|debería|debo|dois je|devrais|стоит ли|应该|该不该|要不要|べき',
  ],
  [
    'doubt',
    'maybe|perhaps|might|(?:i|we) (?:may|could)|thinking (?:of|about)|considering|tempted|almost|nearly|unsure|not sure|wish (?:i|you|we)|(?:would|should|could) have|(?:could|would) you have|wouldve|shouldve',
    'vielleicht|quizás?|也许|可能',
  ],
  [
    'how-to',
    'how (?:to|(?:do|can|could|would|does|might) (?:i|we|you|one))|(?:way|steps) to|wie kann|cómo|comment (?:puis|faire)|как|怎么|如何',
  ],
  [
    'permission',
    '^(?:can|could|may) (?:i|we)(?! please| get| have)|(?:is it|would it be) possible|am i (?:able|allowed)|^(?:(?:able|allowed|possible|safe|too late) )?to|kann ich|puedo|puis je',
  ],
  ['who', `(?:${BEFORE_QUESTION})(?:who|whos|whom|whose)|^wer|quién|кто|谁|誰`],
  ['where', `(?:${BEFORE_QUESTION})(?:where|wheres)|^wo|dónde|^où|где|哪里|哪儿|どこ`],
  ['when', `(?:${BEFORE_QUESTION})(?:when|whens)|wann|cuándo|^quand|когда|时候|いつ`],
  ['how', 'how|hows'],
  [
    'what',
    `what|whats|(?:^|(?:tell (?:me|us)|ask|know|questions?|info|information) )about|(?:${BEFORE_QUESTION})which|什么`,
    '^(?:any |the )?(?:costs?|fees?|price|penalty|deadline|reasons) (?:to|for|of)|^(?:translate|define)|proof of',
  ],
  [
    'did',
    `^(?:did|was|has|had|(?:did|was|has|have|had|were)nt|(?:have|were) (?:${SUBJECT}|my|our|the))|^(?:hast du|haben sie)|了 吗|是否`,
    '(?:confirm|verify|know) (?:that )?(?:you|youve)',
  ],
]

const ACTS = PATTERNS.map(([act, ...sources]) => ({ act, pattern: anyOf(...sources) }))

const YES_NO = anyOf(
  `^(?:am|is|are|does|will|would|can|could|should|${NEGATIVE_AUXILIARY} (?:${SUBJECT}|${DETERMINER})|do (?:i|we|you|they))`,
)
const PASSIVE_REQUEST = anyOf('(?:needs?|has|have) to be|(?:should|must) be')
/** Where an order ends and a clause that only describes its object begins: "cancel the order I placed". */
const DESCRIPTION = new RegExp(` (?:that|which|who|as|${SUBJECT}) .*`)
const REPORT = anyOf(
  `^(?:${SUBJECT})|${AUXILIARY}|(?<=. )(?:have|${NEGATIVE_AUXILIARY})|^${PAST_VERB}|${PAST_VERB}(?:$| (?:${DETERMINER}|by|it|itself|me|already|again|<date>$))`,
  `^(?:${DETERMINER}) .*(?:s|ing) (?:my|our|the)|^(?:thank you |thank u )?for (?:[a-z]+ing|${DETERMINER})|^(?:that|this) .*${PAST_VERB}`,
  '^(?:unable|not able) to',
  'wurde|wurden|fue|été|已经|已經|已|被|ま ?した|れ ?た',
)
/** Two words that open a new clause, though no punctuation comes before them: "and I want". */
export const CLAUSE_START = anyOf(
  `^(?:because|since|but|so|and) (?:${SUBJECT}|please|can|could|will|would|why|what|how|when|where)`,
)

/** A clause's speech act. For a request, `from` is the index of the first word of what is asked for. */
export function speechAct(words: readonly string[]): { act: SpeechAct; from: number } {
  const text = words.join(' ').replace(LEAD_IN, '').replace(COURTESY, 'can you')
  const asked = text.replace(ASKING, '')
  const from = words.length - asked.split(' ').filter(Boolean).length
  const plain = text.replace(POLITE_ASIDE, '').trim()
  const marked = ACTS.find(({ pattern }) => pattern.test(plain))?.act
  if (marked) return { act: marked, from }
  if (asked !== text) return { act: 'request', from }
  if (YES_NO.test(plain)) return { act: 'yes-no', from }
  const isReport = !PASSIVE_REQUEST.test(plain) && REPORT.test(plain.replace(DESCRIPTION, ''))
  return { act: isReport ? 'report' : 'request', from }
}

/** Matches any of the patterns as whole words. */
function anyOf(...sources: string[]): RegExp {
  return new RegExp(`(?<![^ ])(?:${sources.join('|')})(?![^ ])`, 'u')
}

function opening(...sources: string[]): RegExp {
  return anyOf(`^(?:${sources.join('|')})`)
}
