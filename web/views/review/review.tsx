import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { api } from '../../api/index.js'
import type { InputOf, Item, QueueEntry, Ref, Rule } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { defaultSelection, go, linkWith, route, selecting, selection, watchPlace } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Choices } from '../../ui/filters.js'
import { count, number } from '../../ui/format.js'
import { Empty, Section } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { OffsetPager, PAGE_ROWS, pageRange } from '../../ui/pager.js'
import { indexOf, keyOf, Split } from '../../ui/split.js'
import { legible, Prose } from '../../ui/text.js'
import { Details } from '../details.js'
import { titleOf } from '../knowledge/summary.js'
import { RiskSummary } from '../rules/summary.js'
import { BACKTESTING } from '../written/summary.js'
import { BatchButtons } from './batch.js'
import { settles } from './decisions.js'
import { QueueContext } from './review-buttons.js'
import { CandidateSummary } from './summary.js'
import { Undo } from './undo.js'

type Candidate = Ref & QueueEntry
/** What waits for a person: a candidate, or a rule whose fix removes a safeguard. */
type Row = Candidate | Rule

export function Review(): VNode {
  const { scope, status } = useSession()
  const { part, id } = route.value.params
  // The address may hold any part. The server refuses one that does not exist.
  const query = useQuery(api('page.queue', { part, ...pageRange() } as InputOf<'page.queue'>, scope), { keep: true })
  const { entries = [], counts, total } = query.data ?? {}
  const candidates = entries.map((entry): Candidate => ({ id: entry.item.id, scope: entry.item.scope, ...entry }))
  // Risky fixes come after the last candidate of the main part.
  const isLastPage = query.data && candidates.length <= PAGE_ROWS
  const report = useQuery(isLastPage && !part ? api('report', { all: true, limit: PAGE_ROWS }, scope) : undefined)
  const risky = report.data?.awaitingApproval ?? []
  const shown = candidates.slice(0, PAGE_ROWS)
  const selected = selection()
  const current = shown[indexOf(shown, selected)]
  const marks = useMarks(shown)

  /** Called as decisions are sent. What it returns moves on from their outcomes. */
  function begin({ opens }: { opens: boolean }): (outcomes: Item | Item[]) => void {
    const isStillHere = watchPlace()
    return (outcomes) => {
      const waits = (row: Row): boolean => ![outcomes].flat().some((outcome) => settles(outcome, row))
      const settled = shown.filter((row) => !waits(row))
      marks.set(settled, false)
      if (!isStillHere()) return
      // The row after this page's last is about to move up into it, so it too may be the next.
      const next = successor([...candidates, ...risky], selected, waits)
      if (opens) go(linkWith(selecting(next)), { replace: true })
      else defaultSelection.value = next && { id: next.id, scope: next.scope }
    }
  }

  const isAllMarked = marks.entries.length === shown.length
  const waiting = status.data?.pendingReviews
  const main = counts && waiting !== undefined ? Math.max(counts.main, waiting - counts.minor) : undefined
  const parts = [
    { name: 'By evidence', amount: main },
    { name: 'Minor', value: 'minor', amount: counts?.minor },
  ]
  const header = (
    <>
      <div class="filters">
        <h2>
          Awaiting review {counts && main !== undefined && <span class="amount">{number(main + counts.minor)}</span>}
        </h2>
        <Undo />
        <Choices label="Part of the queue" param="part" choices={parts} also={selecting(undefined)} />
        {part && (
          <p class="hint">These hold nothing and were only written or said once, or say what is in force already.</p>
        )}
        {/* A narrow screen that shows the list stays on it. */}
        <BatchButtons marked={marks.entries} begin={() => begin({ opens: Boolean(id) })}>
          <Button tone="ghost" onPress={() => marks.set(shown, !isAllMarked)}>
            {isAllMarked ? 'Mark none' : `Mark all ${shown.length}`}
          </Button>
        </BatchButtons>
      </div>
      <Failure of={report} />
    </>
  )
  const checkbox = (row: Row): VNode | false =>
    isCandidate(row) && (
      <label class="marker">
        <input
          type="checkbox"
          aria-label={`Mark: ${legible(titleOf(row.item))}`}
          checked={marks.has(row)}
          onChange={() => marks.set([row], !marks.has(row))}
        />
      </label>
    )
  const marker = current && (
    <Button shortcut="x" onPress={() => marks.set([current], !marks.has(current))}>
      {marks.has(current) ? 'Unmark' : 'Mark'}
    </Button>
  )
  return (
    <QueueContext.Provider value={{ begin: () => begin({ opens: true }), marker }}>
      <Split<Row>
        name="Queue"
        header={header}
        query={query}
        progress={BACKTESTING}
        rows={[...shown, ...risky]}
        selected={selected}
        summary={(row) => (isCandidate(row) ? <CandidateSummary entry={row} /> : <RiskSummary rule={row} />)}
        beside={checkbox}
        empty={
          !query.isKept &&
          !report.isLoading &&
          (part ? <Empty title="No minor candidate is waiting" /> : <NothingWaits minor={counts?.minor ?? 0} />)
        }
        pager={
          (total ?? 0) > PAGE_ROWS || pageRange().offset > 0 ? (
            <OffsetPager query={{ ...query, data: entries }} total={total} />
          ) : null
        }
        tools={<Undo />}
      >
        {selected && <Details of={selected} />}
        {current && <Wordings of={current} />}
      </Split>
    </QueueContext.Provider>
  )
}

interface Marks {
  /** Those of this page that are marked. */
  entries: Candidate[]
  has(ref: Ref): boolean
  set(refs: Ref[], isMarked: boolean): void
}

function useMarks(shown: Candidate[]): Marks {
  const [keys, setKeys] = useState<string[]>([])
  const has = (ref: Ref): boolean => keys.includes(keyOf(ref))
  function set(refs: Ref[], isMarked: boolean): void {
    const changed = refs.map(keyOf)
    setKeys((before) => [...before.filter((key) => !changed.includes(key)), ...(isMarked ? changed : [])])
  }
  return { entries: shown.filter(has), has, set }
}

function Wordings({ of: { wordings, scope } }: { of: Candidate }): VNode | null {
  if (wordings.length === 0) return null
  return (
    <Section title="Other candidates that say the same">
      <ul class="ruled">
        {wordings.map(({ id, text }) => (
          <li key={id}>
            <a href={linkWith(selecting({ id, scope }))}>
              <Prose>{text}</Prose>
            </a>
          </li>
        ))}
      </ul>
      <p class="hint">If this one is promoted, they move to Minor. If it is rejected, the next takes its place.</p>
    </Section>
  )
}

function NothingWaits({ minor }: { minor: number }): VNode {
  return (
    <Empty title={minor > 0 ? 'Only minor candidates are waiting' : 'Nothing is waiting'}>
      <p>
        {minor > 0 ? (
          <a href={linkWith({ ...selecting(undefined), part: 'minor' })}>See {count(minor, 'minor candidate')}</a>
        ) : (
          'What is found in instruction files and conversations waits here. None of it holds in a new session until promoted.'
        )}
      </p>
    </Empty>
  )
}

function isCandidate(row: Row): row is Candidate {
  return 'item' in row
}

/** The row to show once some items have been decided: the same or the next that still waits, else the one before. */
function successor(rows: Row[], selected: Ref | undefined, waits: (row: Row) => boolean): Row | undefined {
  const at = Math.max(0, indexOf(rows, selected))
  return rows.slice(at).find(waits) ?? rows.slice(0, at).findLast(waits)
}
