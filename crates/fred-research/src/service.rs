//! The research assistant as a service: what its routes share.

use std::sync::Arc;

use fred_access::Access;
use fred_runtime::Runtime;
use fred_store::Db;
use utoipa_axum::router::OpenApiRouter;

use crate::{
    Lookups, ResearchAssistant, ResearchSettings, RunSettings, Workspaces, files, probe,
    runs::{self, Slots},
    token::Token,
};

pub struct Research {
    pub(crate) db: Db,
    pub(crate) access: Access,
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) lookups: Lookups,
    pub(crate) workspaces: Workspaces,
    pub(crate) settings: RunSettings,
    pub(crate) slots: Slots,
    /// Otherwise only platform admins may send questions off the site.
    pub(crate) is_open_to_all: bool,
}

impl Research {
    pub fn new(
        db: Db,
        runtime: Arc<Runtime>,
        lookups: Lookups,
        workspaces: Workspaces,
        settings: ResearchSettings,
    ) -> Arc<Self> {
        let ResearchSettings { runs: settings, chat: is_open_to_all, .. } = settings;
        let (access, slots) = (Access::new(db.clone()), Slots::new(settings.slots));
        Arc::new(Self { db, access, runtime, lookups, workspaces, settings, slots, is_open_to_all })
    }

    /// With a `token`, runs and the probe need it as a bearer token.
    pub fn routes(self: Arc<Self>, token: Option<&str>) -> OpenApiRouter {
        let guarded = runs::routes().merge(files::run_routes()).merge(probe::routes());
        Token::guard(guarded, token)
            .merge(runs::health_route())
            .merge(files::chat_routes())
            .with_state(self)
    }

    pub(crate) fn assistant(&self) -> ResearchAssistant {
        ResearchAssistant::new(&self.lookups, &self.workspaces)
    }
}

impl AsRef<Access> for Research {
    fn as_ref(&self) -> &Access {
        &self.access
    }
}
