// How people take a correction back. The patterns are for text in lower case. Most are tested on the part of a clause
// before a name, or after it.

const LEAD_IN = String.raw`(?:(?:ok|okay|yes|yeah|sure|fine|alright|actually|now|please|pls|also|first|wait|oh|well|sorry|[\d*-]+) )*`
const PERMITS = [
  "(?:you|we) (?:can|may|could|should|need to|have to|are (?:now )?(?:allowed|free) to)|you're (?:allowed|free) to",
  "feel free to|(?:it'?s|it is) (?:now )?(?:ok|okay|fine|safe) to|(?:ok|okay|fine|safe|time|ready) to|let'?s",
  "(?:can|could|would|will) you|i(?: want| need|'d like) you to|go",
].join('|')
const OPENING = `^\\s*${LEAD_IN}(?:(?:${PERMITS}) )?(?:(?:now|please|also|still|safely) )*`
const USES = 'use|using|run|try|call|do|pass|keep using|(?:go|switch|change) (?:back )?to|back to|(?:go|stick) with'
const CHANGES =
  'edit|change|modify|touch|update|fix|regenerate|rewrite|bump|add|put|write|create|delete|remove|commit|stage|include|read|open'
const ordering = (verbs: string): RegExp => new RegExp(`${OPENING}(?:${verbs}) (?:\\S+ ){0,4}$`)

/** Before a verb: "you can now [push]". */
export const ORDERS = new RegExp(`${OPENING}(?:do (?:an?|the) )?$`)
/** Before a command: "actually use [npm]", "install it with [npm]". */
export const ORDERS_USE = new RegExp(`${ordering(USES).source}|${OPENING}[a-z]+ (?:it|them|this|that) (?:with|using) $`)
/** Before a file or a piece of code: "go ahead and update [the lockfile]". */
export const ORDERS_WORK = ordering(`${USES}|${CHANGES}`)

/** After a name: "[npm] is fine". */
export const IS_ALLOWED = /^(?: \S+){0,2}(?: is| are|'s) (?:now |totally )?(?:fine|ok|okay|allowed)\b/
/** After a name, in a clause that reports on it: "[push] failed". */
export const IS_STATEMENT =
  /^(?: (?!it\b|this\b|that\b|what\b)\S+)? (?:is|isn'?t|was|wasn'?t|are|were|has|had|does|doesn'?t|didn'?t|fails|failed|broke|breaks|gives|gave|says|said)\b/
/** Before a name, in a clause that reproaches the agent: "you used [npm] again". */
export const COMPLAINS =
  /(?<!\b(?:can|could|would|will) )\byou(?:'re| are|'ve| have)? (?:still |again )?(?:(?:can'?t|cannot|ran|keep|kept|did|\w+[^e]ed|used|\w+ing) (?:\S+ ){0,3})?$/

/** Before the name of a step: "no need to run [the lint]". */
export const WAIVES = new RegExp(
  `${OPENING}(?:(?:skip|drop|omit|leave out|forget(?: about)?|stop|no need|(?:you )?(?:don'?t|do not) (?:need|have to|bother|run|pass))(?: (?!without)\\S+){0,3}|(?:commit|push|run|do)(?: \\S+){0,3} without(?: \\S+){0,2}) $`,
)

/** Before the name of a step: "I already ran [the lint]", "I'll [lint] later". */
export const USER_TAKES_STEP = /\bi(?:'ll|'ve| will| have)? (?:already |just )?(?:(?:ran|run|did|do) (?:\S+ ){0,2})?$/
/** Before a command whose output is wanted: "what does [npm] audit say?" */
export const ASKS_OUTPUT = /\bwhat (?:does|would) $/

/** Before the name of a replacement: "I was wrong about [pnpm]". */
export const RETRACTS = new RegExp(
  `\\b(?:i was wrong|(?:forget|ignore|disregard) what i (?:just )?said|never ?mind) about (?:\\S+ )?$|${OPENING}forget (?:about )?$`,
)
/** After the name of a replacement: "[pnpm] isn't installed". */
export const IS_UNUSABLE =
  /^ (?:is(?: not|n'?t) (?:installed|available|working)|is broken|(?:does(?: not|n'?t)|won'?t) work)\b/
/** Before a branch: "this one can go to [main]". */
export const SENDS_TO = /\b(?:go|land|put|send|ship|get|straight|directly)(?: \S+){0,3} (?:to|on|onto|into) $/

// The rest are tested on a whole message, and match whole clauses of it.

const clause = (...wordings: string[]): RegExp =>
  new RegExp(`(?:^|[,.!] |\\band )${LEAD_IN}(?:${wordings.join('|')})(?:$|[,.!;:]| [-—])`)
const EDITS = 'edit|change|modify|touch|update'
const IT = '(?:it|that|them|th(?:at|e) file)'
const MAY = "(?:(?:you (?:can|may)|feel free to|it'?s (?:ok|okay|fine|safe) to) )"

/** It withdraws what was said just before it. */
export const TAKES_BACK = clause(
  'never ?mind|nvm|i take (?:that|it) back|i was wrong|my (?:mistake|bad)|just kidding',
  '(?:oops )?wrong (?:window|chat|terminal|repo|project)|(?:the )?other way a?round',
  'that was (?:meant )?for (?:another|a different) \\w+',
  '(?:scratch|forget|ignore|disregard) (?:that|what i (?:just )?said|my (?:last|previous) message)',
)
/** A permission that names nothing, and so is for the latest correction: "you can run it now". */
export const ALLOWS_IT = clause(
  `(?:now ${MAY}|${MAY}now )(?:run|use|do|${EDITS}) ${IT}`,
  `${MAY}(?:run|use|do|${EDITS})(?: ${IT})? (?:now|again)`,
)
/** Orders that may be about the latest correction's command or file, or about something else. */
export const RUNS_IT = clause(
  `${MAY}?(?:re-?)?(?:run|start) ${IT}(?: now| again| yourself)?`,
  "it(?:'s| is| has)? (?:finished|done|back(?: up)?)",
)
export const EDITS_IT = clause(`${MAY}?(?:${EDITS}) ${IT}(?: now)?`)
/** It makes a request of a statement: "the .env has a typo, fix it". */
export const FOLLOWS_UP = clause(`go ahead|(?:${USES}|${CHANGES}) ${IT}`)
/** It overrules whatever stands in the way: "commit anyway". */
export const OVERRULES = clause(`${MAY}?(?:just )?(?:commit|push|merge|${USES}|${CHANGES})(?: \\S+){0,3} anyway`)
/** After a request to wait: the user is content, speaks of where the work goes, or runs a command that may send it there. */
export const ENDS_WAIT =
  /^\/\w|^\W*(?:alright|all (?:right|good)|nice|cool|good)\b|\b(?:good to go|now you can|you can now|works (?:now|for me)|(?:send|save|wrap) (?:it|this|that)|(?:to|on|in|into) (?:git(?:hub|lab)?|origin|the remote))\b/
export const FREES_CHOICE = clause('use (?:whatever|whichever|either)(?: \\S+){0,3}')
export const JUST_ONCE = /\b(?:this (?:once|time|one time)|for this one|just once|as an exception)\b/
export const FOR_GOOD = /\b(?:without asking|from now on|whenever|any ?time|freely)\b/
