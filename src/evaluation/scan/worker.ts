// The entry point of the thread in backtest-newest.ts.
import { parentPort, workerData } from 'node:worker_threads'
import type { DatedRule } from '../backtest/tally.js'
import { backtestNewest } from './backtest-newest.js'

const rules = new Promise<DatedRule[]>((resolve) => parentPort?.once('message', resolve))
parentPort?.postMessage(await backtestNewest(workerData, rules))
