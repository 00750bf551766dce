// The subpath `hardwon/extraction`. It stands apart from the main entry, which must never lead to a model.

export {
  type ModelExtractor,
  type ModelExtractorOptions,
  modelExtractor,
} from '../../learners/knowledge/model/extractor.js'
export { parseReply } from '../../learners/knowledge/model/parse.js'
export { readPending } from '../../learners/knowledge/model/read-pending.js'
export { type Audit, type AuditOptions, audit } from '../audit/audit.js'
export { type EvaluateOptions, type Evaluation, evaluate } from './evaluate.js'
export { type SampleOptions, sample } from './sample.js'
