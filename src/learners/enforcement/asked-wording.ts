// How people ask for something, refuse it and agree to it, in English, French, Spanish, German, Chinese, Japanese and
// Korean. The patterns are for text in lower case, without accents.

/** Ways to name an action, as sources of regular expressions. A name in Latin letters may take a verb's ending. */
export interface Names {
  direct: string[]
  /** Larger requests that include it, as opening a pull request includes a push. */
  implied: string[]
}

const PUSH = 'push|pouss|empuj|sub(?:e|a|ir)(?:l[oa]s?)?|hochlad|推送|推到|推上去|プッシュ|푸시|푸쉬'
const PULL_REQUEST = '(?:pr|mr)\\d?|(?:pull|merge)[ -]request|プルリク|拉取请求|合并请求|풀 ?리퀘'
const OPENS = 'open|create|make|raise|submit|send|update|draft|put up|ouvre|cree|abre|crea|erstelle?|创建|提|开|发'
const HANDS_ON = [
  `(?:${OPENS})(?: [a-z]+){0,3} ?[一个]{0,2} ?(?:${PULL_REQUEST})`,
  `(?<=^|and |then |[+,/] ?)(?:${PULL_REQUEST})(?= it| this| please|[.!]?$)`,
  `(?:${PULL_REQUEST})(?= ?(?:を?(?:作|出)|[을를]? ?(?:만들|올려|생성)|erstellen|offnen))`,
  `(?<=commits? and (?:the )?)(?:${PULL_REQUEST})`,
  'ship|land (?:it|this)|(?:cut|make|do) (?:a|the) release',
]

/** By the word of a command. */
export const NAMES: ReadonlyMap<string, Names> = new Map([
  [
    'commit',
    {
      direct: ['comm?it|amend|squash|check (?:it|this|them) in|eincheck|提交|コミット|커밋'],
      implied: [
        PUSH,
        ...HANDS_ON,
        '(?:complete|finish|continue) (?:the )?(?:merge|rebase)',
        'merge (?:in |with |from )?(?:the )?(?:origin/)?(?:main|master|develop|dev|parent|upstream)',
      ],
    },
  ],
  ['push', { direct: [PUSH], implied: HANDS_ON }],
  ['pr', { direct: [PULL_REQUEST], implied: HANDS_ON }],
  ['add', { direct: ['add|stage|install'], implied: ['comm?it|提交|コミット|커밋', PUSH, ...HANDS_ON] }],
  ['merge', { direct: ['merge|fusionn?|合并|マージ|머지|병합'], implied: ['ship|land'] }],
  ['publish', { direct: ['publish|release'], implied: ['ship'] }],
  ['deploy', { direct: ['deploy|部署|デプロイ|배포'], implied: ['ship|release|roll (?:it )?out'] }],
  ['install', { direct: ['install|安装|インストール|설치'], implied: ['add|upgrade|set ?up'] }],
  ['test', { direct: ['test|suite|测试|テスト|테스트'], implied: [] }],
  ['build', { direct: ['build|compile|构建|ビルド|빌드'], implied: [] }],
  ['dev', { direct: ['dev|(?:start|run|launch) (?:the )?(?:app|server|site)'], implied: [] }],
  ['rm', { direct: ['rm|delete|remove|clean|wipe|删除|削除|삭제'], implied: [] }],
  ['force', { direct: ['force|-f|forz|强制|强推|強制|강제'], implied: [] }],
  ['amend', { direct: ['amend|reword|squash|fixup|fold'], implied: [] }],
  ['no-verify', { direct: ['no.verify|(?:skip|bypass|ignore)(?: [a-z-]+){0,2} (?:hook|check)'], implied: [] }],
])

export const VERB_ENDING = '(?:[a-z]?(?:ing|e[dnrsz]?|ea[rs]?|ealo|ees)|[ads]|a[rs])?'

/** Where one clause ends and the next begins. */
export const CLAUSE_BREAK =
  /[.,;:!?](?![\w/])|[\n()。、—]| - |\b(?:and|then|but|just|so|et|puis|mais|y|pero|und|aber|dann)\b|然后|但|并/

/** Each pair is tested on the clause's text before a name and after it. Either side is enough. */
export interface Surroundings {
  before: RegExp
  after: RegExp
}

export const REFUSES: Surroundings = {
  before:
    /(?:\b(?:don'?t|not|never|won'?t|shouldn'?t|mustn'?t|no need|without|avoid|stop|hold off|instead of|rather than|ne|pas|sans|jamais|sin|nunca|no (?:hagas?|hacer|lo)|nicht|kein\w*|ohne)(?: \S+){0,4} |\b(?:no|skip(?: the)?) |(?:不|别|別|勿|无需|禁止)[^,]{0,6})$/,
  after:
    /^(?:(?: \S+){0,3} (?:pas|rien|nicht|nichts)\b| (?:\S+ )?later\b|(?:(?!して).){0,12}(?:しない|せず|しなくて|するな|しちゃ|不要|禁止|なし|やめ|待って)|して(?:は|ほしくな)|(?:(?!하고|해).){0,10}(?:지 ?[마말않]|말고|없이|금지|안 ?해|필요 ?없))/,
}

/** It reads like a refusal, but insists, or only says when. */
export const INSISTS: Surroundings = {
  before: /\b(?:forget|why not|why don'?t|hesitate|oublie|olvides|vergiss|did not|have not)\b|忘/,
  after: /^(?: \S+){0,2} (?:until|unless) (?!i\b|we\b|asked|told|you'?re|you are)|忘れ|잊지/,
}

/** The user will do it, or has done it. */
export const BY_THE_USER: Surroundings = {
  before:
    /(?:\b(?:i|i'll|i will|i can|i'm going to|let me|je vais|je|yo|voy a|ich)(?: (?:do|handle|the|\w+ly|hacer|hare|hago|el|werde|das|le))* |我(?:自己|来|会).{0,4}|(?:自分で|私が|내가|제가).{0,6})$/,
  after: /^(?: \S+){0,3} (?:myself|ourselves|moi-meme|yo mismo)\b|^.{0,3}(?:自分で|私が|내가|제가|我自己|我来)/,
}

/** A question about it, or a mention of an earlier one. */
export const LOOKS_BACK: Surroundings = {
  before:
    /\b(?:why|what|how|who|did|pourquoi|por que|warum|wieso) (?:\S+ ){0,4}$|\b(?:last|previous|latest|earlier|recent|past|your|my|which|dernier|ultimo|letzten?) (?:\w+ )?$|(?:为什么|なぜ|なんで|どうして|왜).{0,8}$|(?:上次|上一[个次]|前回|最後|지난|마지막).? ?$/,
  after: /^ `?(?=[a-f]*\d)[\da-f]{7,40}\b|^ (?:history|log|hash|sha|hook)s?\b|^(?:した(?![らい])|しました|済|했)/,
}

/** After these, a past form is a request: "get it pushed". */
export const WANTS_DONE = /\b(?:get|want|need|needs|sure|ensure|be)\b/

export const AGREES =
  /^\W*(?:(?:y+e+[sap]+h?|yup|y|ok(?:ay)?|sure|please|go|do (?:it|that|both|all)|let'?s (?:do|go)|proceed|continue|confirm(?:ed)?|approved?|agreed?|lgtm|(?:looks|sounds) good|perfect|great|ready|done|merged|both|all|oui|d'accord|vas-y|si|vale|dale|adelante|ja|gerne?|mach)\b|(?:option )?[\da-d]\W*$)|\bgo (?:ahead|for it)\b|\b(?:follow|take|(?:go|start) with) your (?:recommendation|suggestion|advice|plan)|[.,] (?:continue|proceed)\W*$|^(?:好|是|可以|行|对|继续|はい|うん|ええ|お願い|どうぞ|네|예|응|좋아|그래)|👍/
