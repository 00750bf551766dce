// The subpath `hardwon/extraction`. It stands apart from the main entry, which must never lead to a model.

export type { ModelFailure } from '../../learners/knowledge/model/client.js'
export {
  type Dropped,
  type ModelExtraction,
  type ModelExtractor,
  type ModelExtractorOptions,
  modelExtractor,
} from '../../learners/knowledge/model/extractor.js'
export { type ParsedReply, parseReply, type ReplyItem } from '../../learners/knowledge/model/parse.js'
export { type ModelRun, type PendingSource, readPending } from '../../learners/knowledge/model/read-pending.js'
export type { ModelOptions, Provider } from '../../learners/knowledge/model/settings.js'
export { type Audit, type AuditOptions, audit } from '../audit/audit.js'
export type { Finding, FindingStatus } from '../audit/findings.js'
export { type EvaluateOptions, type Evaluation, evaluate } from './evaluate.js'
export type { LabelClass } from './files.js'
export { type Sampled, type SampleOptions, sample } from './sample.js'
export type { ClassScore, Mistake, Thresholds } from './score.js'
