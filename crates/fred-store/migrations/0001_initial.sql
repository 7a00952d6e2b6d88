-- One text for SQLite and PostgreSQL. Ids are text, times are Unix milliseconds, JSON is text.

-- Access

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    username TEXT NOT NULL UNIQUE,
    password_hash TEXT,
    -- Set for a service account, and for no one else.
    service_team_id TEXT,
    is_disabled BIGINT NOT NULL,
    signed_in_at BIGINT,
    created_at BIGINT NOT NULL
);

-- Cookies, API tokens and invitations.
CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- Who asked for it. It ends with their right to.
    issued_by TEXT NOT NULL,
    -- The token that it was asked for with, which it does not outlive.
    parent_id TEXT REFERENCES credentials (id) ON DELETE CASCADE,
    -- The only team that a token opens.
    team_id TEXT,
    is_read_only BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    -- expires_at, or a cookie's idle limit if that comes first.
    valid_until BIGINT NOT NULL
);
CREATE INDEX credentials_by_user ON credentials (user_id);
CREATE INDEX credentials_by_issuer ON credentials (issued_by);
CREATE INDEX credentials_by_parent ON credentials (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE platform_roles (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    role TEXT NOT NULL,
    PRIMARY KEY (user_id, role)
);

CREATE TABLE teams (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- In lower case.
    name_key TEXT NOT NULL UNIQUE,
    description TEXT,
    joining_mode TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE team_roles (
    user_id TEXT NOT NULL,
    team_id TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (user_id, team_id, role)
);
CREATE INDEX team_roles_by_team ON team_roles (team_id, role);

CREATE TABLE audit_log (
    id TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    team_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    action TEXT NOT NULL,
    subject_id TEXT NOT NULL
);

-- Tasks

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    job TEXT NOT NULL,
    state TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    lease_epoch BIGINT NOT NULL DEFAULT 0,
    -- Pending: when it may start. Running: when its lease ends. Otherwise: when it ended.
    due_at BIGINT NOT NULL,
    error TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX tasks_open ON tasks (kind, due_at) WHERE state IN ('pending', 'running');

-- Runtime

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    next_rank BIGINT NOT NULL,
    -- The turn in progress. With next_rank it is the lease's epoch: each write names both.
    open_exchange_id TEXT,
    -- 1 while that turn waits for its user. It then has no owner, and lease_until is its deadline.
    is_paused BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL,
    -- Entries before this rank are history only: no model sees them.
    first_checkpoint BIGINT NOT NULL DEFAULT 0,
    updated_at BIGINT NOT NULL,
    deleted_at BIGINT
);
CREATE INDEX sessions_by_user ON sessions (user_id, team_id, updated_at);
CREATE INDEX sessions_open ON sessions (lease_until) WHERE open_exchange_id IS NOT NULL;

CREATE TABLE journal (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    rank BIGINT NOT NULL,
    exchange_id TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    step TEXT NOT NULL,
    sources TEXT NOT NULL,
    images TEXT,
    PRIMARY KEY (session_id, rank)
);
CREATE INDEX journal_with_images ON journal (session_id, rank) WHERE images IS NOT NULL;

-- Which entries hold copies of a document's passages, so that erasure finds them.
CREATE TABLE journal_copies (
    session_id TEXT NOT NULL,
    rank BIGINT NOT NULL,
    document_id TEXT NOT NULL,
    PRIMARY KEY (session_id, rank, document_id),
    FOREIGN KEY (session_id, rank) REFERENCES journal (session_id, rank) ON DELETE CASCADE
);
CREATE INDEX journal_copies_by_document ON journal_copies (document_id);

-- Keeps a turn that was under way during an erasure from writing its copies back.
CREATE TABLE erased_documents (
    team_id TEXT NOT NULL,
    document_id TEXT NOT NULL,
    PRIMARY KEY (team_id, document_id)
);

CREATE TABLE model_profiles (
    id TEXT PRIMARY KEY,
    settings TEXT NOT NULL,
    sealed_key BYTEA,
    is_default BIGINT NOT NULL
);

-- Research

-- A run's prompt, records and answer are in its session's journal. The two are made in one commit.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL UNIQUE
        REFERENCES sessions (id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    team_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    tenant_id TEXT,
    max_iterations BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX runs_by_age ON runs (created_at);

-- Control

-- A change to a team's wiki or prompts first writes this row, so that such changes take turns.
CREATE TABLE team_locks (team_id TEXT PRIMARY KEY);

CREATE TABLE wiki_pages (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    slug TEXT NOT NULL,
    kind TEXT NOT NULL,
    parent_id TEXT REFERENCES wiki_pages (id),
    title TEXT NOT NULL,
    -- The title in lower case.
    title_key TEXT NOT NULL,
    position BIGINT NOT NULL,
    -- The current revision; null only inside the transaction that creates the page.
    revision_id TEXT,
    needs_review BIGINT NOT NULL DEFAULT 0,
    updated_at BIGINT NOT NULL,
    updated_by TEXT NOT NULL,
    UNIQUE (team_id, slug)
);
CREATE INDEX wiki_pages_by_title ON wiki_pages (team_id, title_key);
CREATE INDEX wiki_pages_by_parent ON wiki_pages (parent_id);

CREATE TABLE wiki_revisions (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    page_id TEXT NOT NULL REFERENCES wiki_pages (id) ON DELETE CASCADE,
    -- From 1 in each page.
    number BIGINT NOT NULL,
    user_id TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    agent_instance_id TEXT,
    session_id TEXT,
    created_at BIGINT NOT NULL,
    content_md TEXT NOT NULL,
    UNIQUE (page_id, number)
);

CREATE TABLE wiki_proposals (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    agent_instance_id TEXT,
    session_id TEXT,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    -- Where a new page would go.
    parent_id TEXT REFERENCES wiki_pages (id) ON DELETE CASCADE,
    title TEXT,
    -- The page to edit, or the one that publishing created.
    page_id TEXT REFERENCES wiki_pages (id) ON DELETE CASCADE,
    base_revision_id TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    content_md TEXT NOT NULL
);
CREATE INDEX wiki_proposals_by_status ON wiki_proposals (team_id, status, expires_at);
CREATE INDEX wiki_proposals_by_parent ON wiki_proposals (parent_id);
CREATE INDEX wiki_proposals_by_page ON wiki_proposals (page_id);
CREATE INDEX wiki_proposals_by_deadline ON wiki_proposals (expires_at);

CREATE TABLE prompts (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT,
    category TEXT NOT NULL,
    emoji TEXT,
    tags TEXT NOT NULL,
    published BIGINT NOT NULL DEFAULT 0,
    version BIGINT NOT NULL DEFAULT 1,
    import_count BIGINT NOT NULL DEFAULT 0,
    session_count BIGINT NOT NULL DEFAULT 0,
    score DOUBLE PRECISION,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (team_id, name)
);
CREATE INDEX prompts_published ON prompts (session_count DESC, id) WHERE published = 1;

-- Knowledge

CREATE TABLE folders (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    path TEXT NOT NULL,
    description TEXT,
    created_at BIGINT NOT NULL,
    UNIQUE (team_id, path)
);

CREATE TABLE documents (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    folder_id TEXT REFERENCES folders (id) ON DELETE SET NULL,
    path TEXT NOT NULL,
    -- The newest upload, which state and error describe.
    latest_version_id TEXT NOT NULL,
    -- The newest upload that converted, which is searched and shown.
    live_version_id TEXT,
    state TEXT NOT NULL,
    error TEXT,
    deleted_at BIGINT
);
CREATE UNIQUE INDEX documents_by_path ON documents (team_id, path) WHERE deleted_at IS NULL;
CREATE INDEX documents_by_upload ON documents (team_id, latest_version_id) WHERE deleted_at IS NULL;
CREATE INDEX documents_by_state ON documents (team_id, state) WHERE deleted_at IS NULL;
CREATE INDEX documents_by_folder ON documents (folder_id);

-- A version's id is also the id of the blob that holds its bytes.
CREATE TABLE versions (
    id TEXT PRIMARY KEY,
    document_id TEXT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    size BIGINT NOT NULL,
    title TEXT,
    page_count BIGINT,
    warnings TEXT NOT NULL DEFAULT '[]',
    -- The model for which every passage has its embedding.
    embedded_with TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX versions_by_document ON versions (document_id);

CREATE TABLE previews (
    version_id TEXT PRIMARY KEY REFERENCES versions (id) ON DELETE CASCADE,
    markdown TEXT NOT NULL
);

CREATE TABLE passages (
    id TEXT PRIMARY KEY,
    version_id TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    ordinal BIGINT NOT NULL,
    -- Where text starts in the preview, in code points.
    start_char BIGINT NOT NULL,
    page BIGINT,
    slide BIGINT,
    section TEXT,
    language TEXT NOT NULL,
    table_header TEXT,
    text TEXT NOT NULL,
    UNIQUE (version_id, ordinal)
);

CREATE TABLE embeddings (
    passage_id TEXT NOT NULL REFERENCES passages (id) ON DELETE CASCADE,
    model TEXT NOT NULL,
    -- JSON: the byte range of each window in the passage's text.
    windows TEXT NOT NULL,
    -- One vector of little-endian f32 for each window.
    vectors BYTEA NOT NULL,
    PRIMARY KEY (passage_id, model)
);

-- Documents whose index entries are out of date.
CREATE TABLE index_outbox (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    document_id TEXT NOT NULL
);

-- One row: the last outbox entry that is known to be in the index.
CREATE TABLE index_position (position TEXT NOT NULL);
INSERT INTO index_position (position) VALUES ('');
