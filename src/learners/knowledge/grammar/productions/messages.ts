// Rules about commit messages, the titles of pull requests, and branches.

import type { Binding } from '../../../../events/bindings.js'
import { escapeRegex } from '../../../../events/text/escape-regex.js'
import { pattern } from '../../language/lexicon.js'
import { BRANCHES, COMMIT, MAIN_BRANCHES, NEW_BRANCH, OPEN_PR, PULL_REQUEST, PUSH, readBranches } from '../git.js'
import { ALWAYS, lookUp, nameIn, namesIn, oneOrMore, readList, spelled, whole } from '../phrases.js'
import { EMOJI } from './code.js'
import type { Directive } from './directive.js'

const CONVENTIONAL_TITLE = String.raw`^(?:[a-z]+(?:\([^)]+\))?!?: |Merge |Revert |fixup! |squash! )`
const CO_AUTHOR = '(?i)co-authored-by'
const ATTRIBUTION = String.raw`(?i)co-authored-by:.*(?:claude|anthropic|codex|copilot|cursor|gemini)|generated (?:with|by) \[?(?:claude|codex)`

/** Only the first two are about messages wherever they are named. */
const MESSAGE_PARTS: [RegExp, string][] = [
  [/\bco-?author/i, CO_AUTHOR],
  [
    /\b(?:ai|claude(?: code)?|agent|tool) (?:attribution|signature)|generated (?:with|by) \[?(?:claude|ai)/i,
    ATTRIBUTION,
  ],
  [/^(?:any )?emojis?$/, EMOJI],
  [/^claude(?: code)?$/, ATTRIBUTION],
]

const MESSAGE = pattern`(?:(?:the|an?|any|your|all|every|each|git) )*(?:commits?|${PULL_REQUEST})(?: (?:messages?|titles?|descriptions?|bod(?:y|ies)|subjects?))?`
const MESSAGES = pattern`${MESSAGE}(?:(?:,| or| and|, or|, and) (?:${MESSAGE}|[a-z]+(?: [a-z]+)?))*`
const MESSAGE_BAN = whole(
  pattern`never (?:(?:add|put|include|use|mention|append|write|insert|list|credit) )?(.+?)(?: (?:in|to|on|into) (${MESSAGES}))?`,
)

const CONVENTION = pattern`(?:the |an? )?(?:conventional[- ]commits?|conventional(?= (?:${PULL_REQUEST}|format))|semantic commits?|<?type>?(?:\(<?scope>?\))?: \S+)`
const CONVENTION_DEMANDS = [
  pattern`${ALWAYS}(?:(?:use|follow|write|adhere to|enforce) |(?:this|the) (?:repo|repository|project) (?:uses|follows|enforces) )?${CONVENTION}.*`,
  pattern`${MESSAGES} (?:(?:must|should|always|need to) )*(?:(?:follows?|uses?|adheres? to|conforms? to|be in|are|be) )?${CONVENTION}.*`,
  pattern`${ALWAYS}(?:write|format|commit) (?:[\w,-]+ ){0,4}(?:using|with|in|following|as) ${CONVENTION}.*`,
].map(whole)
const UNSURE =
  /\b(?:prefer\w*|optional\w*|recommended|encouraged|possible|loosely|not|or|(?:git|e)mojis?|changesets?|changelog)\b/

const TITLE = pattern`(?:the |your )?(?:commit )?(?:message )?(?:subjects?|titles?|summary|first line)(?: lines?)?|commit messages?(?= .* first line$)`
const TITLE_LIMIT = whole(
  pattern`${ALWAYS}(?:keep |limit )?${TITLE} (?:(?:must|should) (?:be |stay )?)?(?:to |under |below |at most |no (?:more|longer) than |max |<=? ?|≤ ?|(?=.* or (?:less|fewer)))(\d{2,3}) char(?:acter)?s(?: or (?:less|fewer)| max)?(?: for the first line)?`,
)

const SIGN_OFF = whole(
  pattern`${ALWAYS}sign[- ]off (?:on )?(?:all |every |your )?commits?.*|(?:all |every )?commits? (?:must|need to) (?:be signed[- ]off|(?:include|have) (?:an? )?(?:dco )?sign-?off).*
  |${ALWAYS}sign (?:all |every |your )*commits? (?:with|using|namely) (?:git commit )?(?:-s|--signoff)
  |(?:dco )?sign-?off (?:is )?required(?: (?:on|for) (?:all |every )?commits?)?|required for (?:the )?dco(?: sign-?off)?`,
)
const TRAILER_DEMAND = whole(pattern`${ALWAYS}(?:include|add|append) (.+) (?:in|to) ${MESSAGE}`)

const WORK_BRANCH = whole(
  pattern`(?=always|all|you must|work|use)${ALWAYS}(?:(?:work|develop) (?:on|in|from)|use|create) (?:an? )?(?:new |separate |dedicated )?(?:(?:feature|topic) branch(?:es)?|new branch)(?: for (?:all|every|each|any|new) .+)?
  |${ALWAYS}work (?:on|from) a non- ?(N\d+) branch|all changes (?:must )?go (?:through|via) (?:a )?${PULL_REQUEST}`,
)
const PROTECTED = whole(pattern`(${BRANCHES}) (?:is|are) (?:a )?protected(?: branch(?:es)?)?`)
const BRANCH_PREFIX = whole(
  pattern`(?:all )?branch(?:es| names) must (?:start|begin|be prefixed) with (N\d+(?:(?:,|,? or) N\d+)*)`,
)
const PR_BASE = whole(
  pattern`(?:(?:all )?${PULL_REQUEST} (?:(?:must|should|always) ){0,2}(?:target|go to|be (?:opened|made) against)|${ALWAYS}(?:open|create|target|submit) (?:all |an? )?${PULL_REQUEST} (?:against|to|into|at)) (${BRANCHES})(?:, (?:not|never) ${BRANCHES})?`,
)
const BRANCH_BASE = whole(
  pattern`${ALWAYS}(?:branch|(?:create )?(?:(?:new|feature|all) ){0,2}branches(?: (?:are |must be |should be )?(?:created|cut|start))?) (?:off(?: of)?|from) (${BRANCHES})(?:, (?:not|never) ${BRANCHES}| for ${PULL_REQUEST})?`,
)

/** `Never put N0 in a commit message`. Returns nothing if the clause is not about messages. */
export function readMessageBan({ core, names, subject, setting }: Directive): Binding[] | undefined {
  if (!/commit|\bprs?\b|pull request|author|attribution|signature|generated|emoji|claude/i.test(spelled(core, names)))
    return undefined
  const [, parts = '', place] = MESSAGE_BAN.exec(core) ?? []
  const isAboutMessages = place !== undefined || subject === 'commits' || setting.during?.includes(COMMIT)
  const regexes = readList(parts, (part) => {
    const known = lookUp(isAboutMessages ? MESSAGE_PARTS : MESSAGE_PARTS.slice(0, 2), spelled(part, names))
    const name = place === undefined ? undefined : nameIn(part, names)
    const isText = name && (name.kind === 'code' || name.kind === 'word') && !/[<…]|\.{3}/.test(name.text)
    return known ? [known] : isText ? [escapeRegex(name.text).replace(/^(?=\w)|(?<=\w)$/g, '\\b')] : undefined
  })
  if (regexes.length === 0) return undefined
  const run = oneOrMore(commandsWith(place ?? 'commit'))
  const field = /\b(?:title|subject)/.test(place ?? '') ? 'title' : 'text'
  return [...new Set(regexes)].map((regex) => ({ type: 'check', when: { run, [field]: regex } }))
}

function commandsWith(messages: string): string[] {
  const isForPullRequests = new RegExp(`\\b(?:${PULL_REQUEST})\\b`).test(messages)
  return [...(/\bcommit/.test(messages) || !isForPullRequests ? [COMMIT] : []), ...(isForPullRequests ? [OPEN_PR] : [])]
}

/** What messages must say, and which branches work goes to. */
export function readGitDemand(directive: Directive): Binding[] {
  const { core, names, subject } = directive
  const isAboutCommits = subject === 'commits' || core.includes('commit')
  const limit = isAboutCommits && core.includes(' char') ? TITLE_LIMIT.exec(core)?.[1] : undefined
  if (limit) return [{ type: 'check', when: { run: COMMIT, title: `^.{${Number(limit) + 1}}` } }]
  if (!/commit|sign-?off|dco|conventional|type|branch|protected|\bprs?\b|pull request/.test(spelled(core, names)))
    return []
  if (SIGN_OFF.test(spelled(core, names))) return [{ type: 'require', command: COMMIT, flag: '--signoff' }]
  const trailer = /^[A-Z][a-z]+(?:-\w+)+(?=:)/.exec(nameIn(TRAILER_DEMAND.exec(core)?.[1] ?? '', names)?.text ?? '')
  if (trailer && !/^Signed/.test(trailer[0]))
    return [{ type: 'check', when: COMMIT, except: [{ text: `(?i)${trailer[0]}:` }, `${COMMIT} --trailer`] }]
  return [...readConvention(directive), ...readBranchDemand(directive)]
}

function readConvention({ core, names, subject, setting }: Directive): Binding[] {
  const said = spelled(core, names)
  if (UNSURE.test(core) || !CONVENTION_DEMANDS.some((wording) => wording.test(said))) return []
  const others = said.replace(/conventional[- ]commits?(?!(?:-style)? messages?)/, '')
  const isNamed = /\b(?:commits?|prs?|pull requests?)\b/.test(others)
  const about = isNamed ? others : setting.during?.includes(OPEN_PR) || subject === 'pull requests' ? 'pr' : 'commit'
  // Without a verb, the words are a rule only under a label about commits.
  if (!subject && !/\b(?:uses?|follows?|write|must|should|adhere|enforces?)\b/.test(said)) return []
  return [{ type: 'check', when: oneOrMore(commandsWith(about)), except: { title: CONVENTIONAL_TITLE } }]
}

function readBranchDemand({ core, names, topic }: Directive): Binding[] {
  const branchesOf = (wording: RegExp): string[] => {
    const named = wording.exec(core)?.[1]
    return named ? readBranches(named, names) : []
  }
  const ban = (run: string, branches: string[]): Binding[] => [
    { type: 'check', when: { run, branch: oneOrMore(branches) } },
  ]
  if (WORK_BRANCH.test(core)) {
    const named = branchesOf(WORK_BRANCH)
    return ban(core.startsWith('all') ? PUSH : COMMIT, named.length > 0 ? named : MAIN_BRANCHES)
  }
  const guarded = PROTECTED.exec(topic && /^(?:\w+, )?protected\b/.test(core) ? `${topic} is protected` : core)?.[1]
  // A file or a method can be protected too.
  const branches = guarded
    ? readBranches(guarded, names).filter((name) => /\bbranch/.test(core) || isBranchWord(name))
    : []
  if (branches.length > 0) return ban(PUSH, branches)
  const prefixes = namesIn(BRANCH_PREFIX.exec(core)?.[1], names).map(({ text }) => `${text.replace(/\*$/, '')}**`)
  if (prefixes.length > 0) return [{ type: 'check', when: NEW_BRANCH, except: { branch: oneOrMore(prefixes) } }]
  const [target] = branchesOf(PR_BASE)
  if (target && !MAIN_BRANCHES.includes(target))
    return [
      {
        type: 'check',
        when: MAIN_BRANCHES.map((main) => `${OPEN_PR} --base ${main}`),
        instead: `${OPEN_PR} --base ${target}`,
      },
    ]
  const [base] = branchesOf(BRANCH_BASE)
  if (!base || MAIN_BRANCHES.includes(base)) return []
  return [{ type: 'check', when: { run: NEW_BRANCH, text: String.raw`\s(?:origin/)?(?:main|master)$` } }]
}

function isBranchWord(word: string): boolean {
  return /^(?:main|master|develop|development|dev|trunk|production|staging)$/.test(word)
}
