// What the server sends, as far as the page reads it. Only the type checker loads this file.

/**
 * @typedef {{kind: string, path?: string, digest?: string, repo?: string | null, belief_id?: string, beliefs?: string[]}} Subject
 * @typedef {{subject: Subject, reason: string, title: string | null, author: string | null}} Entry
 * @typedef {string | {keep?: number, replace?: number}} Choice
 * @typedef {{subject: Subject, plan: string, choice: Choice, statement: string | null}} Decision
 * @typedef {{subject: Subject, effective: boolean, summary: string}} Decided
 *
 * @typedef {{belief_id: string, truth: string, retrieval: string, security: string, freshness: string}} Axes
 * @typedef {{evidence_id: string, signed_by: string, quality: string, relation: string, source: string,
 *   quote: string | null, other_text: string[], served: string, signals: string[]}} Evidence
 * @typedef {Axes & {statement: string | null, predicate: string[] | null, scope: string, sensitivity: string,
 *   confidence: number, expires: string | null, author: string, vouched_by: string | null, session: string | null,
 *   repo: string | null, replaces: string | null, other_text: string[], evidence: Evidence[], missing_pieces: number,
 *   signals: string[]}} Description
 * @typedef {{evidence_id: string, state: string, lines?: string[], cited_lines?: number, cause?: string}} Excerpt
 * @typedef {Description & {likeness: string, approved: boolean, words: {in: string, text: string}[]}} Compared
 * @typedef {Description & {excerpts: Excerpt[], votes: string[], repeats: Description[], compared: Compared[],
 *   changes: {reason: string, diff: string | null}[], rivals: Description[], tainted_by: string | null,
 *   reading: {actions: {kind: string, name: string}[], is_uncertain: boolean, is_incomplete: boolean},
 *   concerns: {kind: string, by: string, reason: string}[]}} BeliefItem
 *
 * @typedef {{change: "kept" | "added" | "removed", number: number | null, text: string}} DiffLine
 * @typedef {{type: string, base?: string, hunks?: DiffLine[][]}} FileContent
 * @typedef {{code: string, path: string | null, line: number | null, signal?: string, message: string, fix: string}} Finding
 * @typedef {{path: string, digest: string | null, bytes: number, votes: string[], loading: string[], findings: Finding[]}} PlanEntry
 * @typedef {PlanEntry & {approved_digest: string | null, renamed_from: string | null, content: FileContent,
 *   uncleared_signals: string[]}} FileItem
 * @typedef {{path: string, digest: string, repo: string | null, votes: string[], needed: number,
 *   entry: PlanEntry | null, content: FileContent}} VoteItem
 * @typedef {{subject: Subject, reason: string, plan: string, is_routine: boolean, choices: {choice: Choice, label: string}[],
 *   belief?: BeliefItem, file?: FileItem, vote?: VoteItem,
 *   conflict?: {subject: string, relation: string, sides: Description[]}}} Item
 *
 * @typedef {Axes & {statement: string | null, author: string, served: boolean, reason: string | null}} Standing
 * @typedef {Standing & {explanation: string, description: Description,
 *   history: {position: number, time: string, principal: string, summary: string, touched: boolean}[]}} Provenance
 * @typedef {{path: string, digest: string | null, trust: string, review: string, tokens: number, startup_tokens: number}} ContextFile
 * @typedef {{records: ContextFile[], violations: Finding[], warnings: Finding[],
 *   totals: {budget_tokens: number, warning_tokens: number},
 *   providers: Record<string, {startup_tokens: number, on_demand_tokens: number}>}} Scan
 * @typedef {{name: string, fingerprint: string, type: string, for: string | null, roles: string[], revoked_at: number | null}} Key
 * @typedef {{project: string | null, own: string, keys: Key[],
 *   waiting_for_votes: {proposal: string, votes: string[], needed: number}[]}} Keys
 *
 * @typedef {{node: HTMLElement, refresh: () => Promise<void>, press?: (key: string) => boolean}} View
 */
export {};
