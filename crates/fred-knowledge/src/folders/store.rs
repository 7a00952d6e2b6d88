use std::collections::HashMap;

use fred_access::{Action, Granted, Scope, UpdateResources, audit};
use fred_store::{Millis, Tx, new_id};

use super::Folder;
use crate::{Knowledge, KnowledgeError, path::LibraryPath};

impl Knowledge {
    pub(crate) async fn folders(&self, scope: &Scope) -> sqlx::Result<Vec<Folder>> {
        sqlx::query_as("SELECT id, path, description, created_at FROM folders WHERE team_id = $1 ORDER BY path")
            .bind(scope.team_id())
            .fetch_all(self.db.read())
            .await
    }

    pub(crate) async fn folder(&self, scope: &Scope, id: &str) -> Result<Folder, KnowledgeError> {
        sqlx::query_as(
            "SELECT id, path, description, created_at FROM folders WHERE team_id = $1 AND id = $2",
        )
        .bind(scope.team_id())
        .bind(id)
        .fetch_optional(self.db.read())
        .await?
        .ok_or(KnowledgeError::UnknownFolder)
    }

    /// The ids of `roots` and of every folder below them. Unknown ids add nothing.
    pub(crate) async fn folder_trees(
        &self,
        scope: &Scope,
        roots: &[String],
    ) -> sqlx::Result<Vec<String>> {
        let folders = self.folders(scope).await?;
        let roots: Vec<_> = folders.iter().filter(|folder| roots.contains(&folder.id)).collect();
        let inside = folders
            .iter()
            .filter(|folder| roots.iter().any(|root| folder.path.is_within(root.path.as_str())));
        Ok(inside.map(|folder| folder.id.clone()).collect())
    }

    /// The documents' ids, by the id of the folder that holds them.
    pub(super) async fn folder_contents(
        &self,
        scope: &Scope,
    ) -> sqlx::Result<HashMap<String, Vec<String>>> {
        let pairs: Vec<(String, String)> = sqlx::query_as(
            "SELECT folder_id, id FROM documents
             WHERE team_id = $1 AND deleted_at IS NULL AND folder_id IS NOT NULL",
        )
        .bind(scope.team_id())
        .fetch_all(self.db.read())
        .await?;
        let mut contents = HashMap::<_, Vec<_>>::new();
        for (folder_id, document_id) in pairs {
            contents.entry(folder_id).or_default().push(document_id);
        }
        Ok(contents)
    }

    pub(super) async fn create_folder(
        &self,
        scope: &Granted<UpdateResources>,
        path: &LibraryPath,
        description: Option<&str>,
    ) -> Result<Folder, KnowledgeError> {
        let mut tx = self.db.write().await?;
        if let Some(parent) = path.parent() {
            ensure_folder(&mut tx, scope, &parent).await?;
        }
        let id =
            insert(&mut tx, scope, path, description).await?.ok_or(KnowledgeError::FolderExists)?;
        tx.commit().await?;
        self.folder(scope, &id).await
    }

    /// Deletes the folder with everything below it.
    pub(super) async fn delete_folder(
        &self,
        scope: &Granted<UpdateResources>,
        id: &str,
    ) -> Result<(), KnowledgeError> {
        let below = format!("{}/", self.folder(scope, id).await?.path.as_str());
        let mut tx = self.db.write().await?;
        let documents: Vec<String> = sqlx::query_scalar(
            "SELECT id FROM documents
             WHERE team_id = $1 AND deleted_at IS NULL AND substr(path, 1, length($2)) = $2",
        )
        .bind(scope.team_id())
        .bind(&below)
        .fetch_all(&mut *tx)
        .await?;
        self.hide_documents(&mut tx, scope, &documents).await?;

        let folders: Vec<String> = sqlx::query_scalar(
            "DELETE FROM folders WHERE team_id = $1 AND substr(path || '/', 1, length($2)) = $2 RETURNING id",
        )
        .bind(scope.team_id())
        .bind(&below)
        .fetch_all(&mut *tx)
        .await?;
        for folder in folders {
            audit(&mut tx, scope, Action::FolderDeleted, &folder).await?;
        }
        Ok(tx.commit().await?)
    }
}

/// The id of the folder at `path`, which is created with its parents if need be.
pub(crate) async fn ensure_folder(
    tx: &mut Tx,
    scope: &Granted<UpdateResources>,
    path: &LibraryPath,
) -> sqlx::Result<String> {
    loop {
        let existing =
            sqlx::query_scalar("SELECT id FROM folders WHERE team_id = $1 AND path = $2");
        if let Some(id) =
            existing.bind(scope.team_id()).bind(path).fetch_optional(&mut **tx).await?
        {
            return Ok(id);
        }
        // Outermost first, so that concurrent uploads take their locks in one order.
        let lineage: Vec<_> =
            std::iter::successors(Some(path.clone()), LibraryPath::parent).collect();
        for folder in lineage.iter().rev() {
            insert(tx, scope, folder, None).await?;
        }
    }
}

/// The new folder's id, or `None` if there is one at `path`.
async fn insert(
    tx: &mut Tx,
    scope: &Granted<UpdateResources>,
    path: &LibraryPath,
    description: Option<&str>,
) -> sqlx::Result<Option<String>> {
    let id: Option<String> = sqlx::query_scalar(
        "INSERT INTO folders (id, team_id, path, description, created_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING RETURNING id",
    )
    .bind(new_id())
    .bind(scope.team_id())
    .bind(path)
    .bind(description)
    .bind(Millis::now())
    .fetch_optional(&mut **tx)
    .await?;
    if let Some(id) = &id {
        audit(tx, scope, Action::FolderCreated, id).await?;
    }
    Ok(id)
}
