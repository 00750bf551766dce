import { pattern } from '../grammar/words.js'

/**
 * A way of wording a rule about calls. A frame must match its whole clause, so words that it does not know, such as
 * `on Fridays` or `unless asked`, leave the rule unbound: a hold cannot tell whether a condition is met.
 */
export interface Frame {
  type: 'forbid' | 'require' | 'order' | 'choose'
  /** Its groups are `command`, `instead`, `flag` and `first`. */
  wording: RegExp
}

const ONE = String.raw`(?:the |a |plain |bare |raw )?C\d+(?: commands?| cli)?`
const MANY = `${ONE}(?:(?:,| or| nor| and|, or|, and| /) ${ONE}){0,8}`
const FLAG = String.raw`(?:the |a )?F\d+(?: flag| option)?`
const FLAGS = `${FLAG}(?:(?:,| or| and) ${FLAG}){0,4}`
const RUN = 'use|run|call|execute|invoke|do|type|try|using|running|calling|executing|invoking|doing'
const PASS = 'pass|use|add|include|specify|set|supply|append|give|passing|using|adding'
const NEVER = pattern`(?:(?:you|we|agents?) )?(?:never(?: ever)?|(?:do not|don'?t)(?: ever)?|(?:must|should|may|can) ?(?:not|never)|mustn't|shouldn't|can't
  |avoid|stop|quit|no more|no|refrain from|under no circumstances(?: should you)?|i (?:don't|never) want you(?: to)?)`
const ALWAYS = pattern`(?:(?:you|we|i) )?(?:(?:always|only|must|should|need to|have to|want to|make sure (?:to|you)|be sure to|remember to
  |(?:don't|do not|never) forget to) ){0,3}`
const CHOOSE = pattern`${ALWAYS}(?:${RUN}|prefer|stick (?:to|with)|go with|switch to|install with|(?:this|the|our) (?:repo|project|codebase|team) uses|we're on|it's) `
const TO = '(?:to|with|on|for|in|(?:when|whenever)(?: you)?)'
/** Purposes that cover all that a tool does, and so are no condition. */
const FOR_ALL = pattern`(?: (?:for|as|to) (?:everything|all \w+(?: \w+)?|(?:the |our |your )?(?:python |node )?(?:package|dependency) manage\w+
  |(?:install |manage |installing |managing )?(?:packages|dependencies|deps)|installs|search(?:ing)?|format(?:ting)?|lint(?:ing)?))?`
const NOT = '(?:,? (?:and |but )?(?:not|never)|,? instead of|,? rather than| over| in place of)'
const DOING = `(?:(?:you|we|any|every|each) )?(?:(?:${RUN}) )?`
const DONE = `(?:(?:you|we)(?:'ve| have)? )?(?:first |having )?(?:(?:${RUN}|ran|done) )?`

/** An order is met only by a success anyway. */
const PASSES = '(?:,? and (?:make sure|ensure|check)(?: that)? it (?:passes|succeeds|is green))?'

const COMMAND = `(?<command>${ONE})`
const COMMANDS = `(?<command>${MANY})`
const INSTEAD = `(?<instead>${ONE})`
const FIRST = `(?<first>${MANY})`
const THE_FLAGS = `(?<flag>${FLAGS})`

function frames(type: Frame['type'], ...wordings: RegExp[]): Frame[] {
  return wordings.map(({ source }) => ({ type, wording: new RegExp(`^(?:${source})$`) }))
}

export const FRAMES: Frame[] = [
  ...frames(
    'forbid',
    pattern`${NEVER} (?:${RUN} )?${COMMANDS}${FOR_ALL}(?:,? (?:and |but )?${CHOOSE}${INSTEAD})?`,
    pattern`${CHOOSE}?${INSTEAD}${FOR_ALL}${NOT} (?:${RUN} |with )?${COMMANDS}${FOR_ALL}`,
    pattern`${CHOOSE}${INSTEAD}${FOR_ALL},? (?:and |but )?${NEVER} (?:${RUN} )?${COMMANDS}`,
    pattern`(?:instead of|rather than|not) (?:${RUN} )?${COMMANDS},? ${CHOOSE}?${INSTEAD}`,
    pattern`we(?:'ve| have)? (?:switched|moved|migrated) from ${COMMANDS} to ${INSTEAD}`,
    pattern`(?:${RUN} )?${COMMANDS} (?:(?:is|are) (?:strictly )?(?:banned|forbidden|prohibited|not allowed|off[- ]limits)
      |(?:must|should) (?:not|never) be (?:run|used))`,
    pattern`${NEVER} (?:${RUN} )?${COMMAND} with ${THE_FLAGS}`,
    pattern`${NEVER} ${PASS} ${THE_FLAGS}(?: ${TO} (?:${RUN} )?${COMMANDS})?`,
  ),
  ...frames(
    'require',
    pattern`${ALWAYS}(?:${PASS}|don't forget|remember) ${THE_FLAGS}(?: ${TO} (?:${RUN} )?${COMMANDS})?`,
    pattern`${ALWAYS}(?:${RUN} )?${COMMANDS} with ${THE_FLAGS}`,
    pattern`${NEVER} (?:${RUN} )?${COMMANDS} without (?:${PASS} )?${THE_FLAGS}`,
    pattern`${COMMANDS} (?:always )?(?:needs|requires|(?:must|should|has to) (?:always )?(?:have|get|include|(?:be )?(?:run|called|used) with)) ${THE_FLAGS}`,
    pattern`${TO} (?:${RUN} )?${COMMANDS},? ${ALWAYS}${PASS} ${THE_FLAGS}`,
    pattern`${THE_FLAGS} is (?:always )?(?:required|mandatory) ${TO} (?:${RUN} )?${COMMANDS}`,
  ),
  ...frames(
    'order',
    pattern`${ALWAYS}(?:${RUN} )?${FIRST}(?: first)?${PASSES},? (?:before|prior to) ${DOING}${COMMANDS}`,
    pattern`(?:before|prior to) ${DOING}${COMMANDS},? ${ALWAYS}(?:${RUN} )?${FIRST}(?: first)?${PASSES}(?: before ${ONE})?`,
    pattern`${NEVER} (?:${RUN} )?${COMMANDS} (?:without|until|unless|before) ${DONE}${FIRST}(?: first| passes| has (?:run|passed)| succeeds)?`,
    pattern`(?:only (?:${RUN} )?|${RUN} (?=C\d+ only))${COMMANDS} (?:only )?(?:after|once) ${DONE}${FIRST}(?: passes| has (?:run|passed)| succeeds)?`,
    pattern`${FIRST} (?:(?:must|should|has to|needs to) (?:always )?(?:be )?(?:run|come|pass|happen)|(?:always )?(?:comes|goes|runs)) before ${DOING}${COMMANDS}`,
    pattern`${ALWAYS}(?:${RUN} )?${FIRST} first,? (?:and )?(?:only )?then (?:${RUN} )?${COMMAND}`,
  ),
  ...frames('choose', pattern`${CHOOSE}${INSTEAD}${FOR_ALL}`),
]
