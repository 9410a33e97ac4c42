//! Answers a client's requests.

use std::{fmt::Display, sync::Arc};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        GetPromptRequestParams, GetPromptResponse, GetPromptResult, GetSkillRequestParams,
        GetSkillResult, Implementation, ListPromptsResult, ListResourceTemplatesResult,
        ListResourcesResult, ListSkillsResult, ListToolsResult, PaginatedRequestParams,
        PromptMessage, ReadResourceDirectoryRequestParams, ReadResourceRequestParams,
        ReadResourceResponse, ReadResourceResult, ResourceTemplate, Role, ServerCapabilities,
        ServerConfig, SubscriptionFilter,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use serde_json::Value;
use skillbook::{Session, Speaker, skills_registry::Decision, skills_tools::Format};
use skills_core::{
    Catalog, Entry,
    text::shorten,
    tool::{Effect, Reply},
};
use tokio::task::spawn_blocking;

use crate::{
    Client,
    address::{self, Address},
    arguments,
    changes::Changes,
    consent::{self, Asked, Questions},
    extension, listing,
};

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Result<T> = std::result::Result<T, ErrorData>;

pub(crate) struct Handler {
    session: Session,
    speaker: Speaker,
    client: Arc<dyn Client>,
    changes: Changes,
    questions: Questions,
}

impl Handler {
    pub(crate) async fn start(session: Session, speaker: Speaker, client: Box<dyn Client>) -> Self {
        let changes = Changes::watch(session.book().clone()).await;
        Self { session, speaker, client: client.into(), changes, questions: Questions::default() }
    }

    /// The session that a request's loads are recorded in.
    async fn session_of(&self, context: &Context) -> Session {
        let meta = serde_json::to_value(&context.meta).unwrap_or_default();
        let Some(id) = self.client.session_of(&meta).await else { return self.session.clone() };
        self.session.book().session(id).await.unwrap_or_else(|_| self.session.clone())
    }

    fn has_skills(&self) -> bool {
        self.session.book().config().addons.skills
    }

    async fn catalog(&self) -> Catalog {
        if self.has_skills() { self.session.book().catalog().await } else { Catalog::default() }
    }

    /// The lines of the instructions whose tools are on offer.
    fn instructions(&self) -> String {
        let verbs = self.session.book().verbs(Some(&self.speaker));
        let names = [
            ("{load}", Some(verbs.load)),
            ("{search}", verbs.search),
            ("{create}", verbs.create),
            ("{update}", verbs.update),
        ];
        let mut lines = Vec::new();
        for line in include_str!("instructions.md").lines() {
            match names.iter().find(|(blank, _)| line.contains(blank)) {
                Some((blank, Some(name))) => lines.push(line.replace(blank, name)),
                Some((_, None)) => {}
                None => lines.push(line.to_owned()),
            }
        }
        lines.join(" ")
    }

    fn may_write(&self, tool: &str) -> bool {
        let specs = self.session.tools(&self.speaker);
        specs.iter().any(|spec| spec.name == tool && spec.effect != Effect::Reads)
    }

    /// The protocol makes this an error. A tool that is closed to the speaker is only a refusal.
    fn refuse_unknown_tool(&self, name: &str) -> Result<()> {
        let owner = Speaker::new(&self.speaker.id, skillbook::Role::Owner);
        if self.session.tools(&owner).iter().any(|spec| spec.name == name) {
            return Ok(());
        }
        let names: Vec<_> = self.session.tools(&self.speaker).into_iter().map(|s| s.name).collect();
        let cause = format!("no tool {:?}; the tools are: {}", shorten(name, 80), names.join(", "));
        Err(ErrorData::invalid_params(cause, None))
    }

    async fn call(
        &self,
        call: CallToolRequestParams,
        context: &Context,
    ) -> skillbook::Result<CallToolResponse> {
        if let Some((proposal, decision)) = self.questions.answer_in(&call, context) {
            return self.session.answer(&self.speaker, proposal, decision).await.map(result);
        }
        let arguments = call.arguments.map_or(Value::Null, Value::Object);
        let session = self.session_of(context).await;
        let reply = session.call(&self.speaker, &call.name, arguments).await?;
        let Some(id) = reply.proposal.filter(|_| consent::can_ask(context)) else {
            return Ok(result(reply));
        };
        let question = self.session.book().changes().registry().proposal(id).await?.question();
        Ok(match self.questions.ask(id, &question, context).await {
            Asked::Later(request) => request.into(),
            Asked::Answered(Decision::Defer) => result(reply),
            Asked::Answered(decision) => {
                result(self.session.answer(&self.speaker, id, decision).await?)
            }
        })
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_skills_with_directory_read()
            .enable_tools();
        let mut info = ServerConfig::new(capabilities.build());
        info.server_info = Implementation::new("skillbook", env!("CARGO_PKG_VERSION"));
        info.instructions = self.has_skills().then(|| self.instructions());
        info
    }

    async fn list_tools(&self, page: Page, _: Context) -> Result<ListToolsResult> {
        listing::refuse_cursor(page)?;
        let specs = self.session.tools(&self.speaker);
        let tools = specs
            .iter()
            .map(|spec| serde_json::from_value(Format::Mcp.shape(spec)).map_err(internal));
        Ok(ListToolsResult::with_all_items(tools.collect::<Result<_>>()?))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse> {
        self.refuse_unknown_tool(&call.name)?;
        let writes = self.may_write(&call.name);
        let response = self.call(call, &context).await;
        if writes {
            self.client.after_write().await;
            self.changes.look();
        }
        // Clients show a result to the model, which can tell the user. Many hide an error.
        Ok(response
            .unwrap_or_else(|error| result(Reply::refused(format!("Skillbook failed: {error}")))))
    }

    async fn list_prompts(&self, page: Page, context: Context) -> Result<ListPromptsResult> {
        let arguments = arguments::declared(&context);
        let shown = |entry: &Entry| listing::prompt(entry, &arguments);
        let catalog = self.catalog().await;
        let (prompts, next_cursor) = listing::page(&catalog, page, listing::PAGE, shown)?;
        Ok(ListPromptsResult { next_cursor, ..ListPromptsResult::with_all_items(prompts) })
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse> {
        let unknown = || {
            ErrorData::invalid_params(format!("no skill {:?}", shorten(&request.name, 80)), None)
        };
        let entry = self.catalog().await.resolve(&request.name).cloned().ok_or_else(unknown)?;
        // A use that goes uncounted is no reason to withhold the skill.
        let _ = self.session.loaded(&entry).await;
        let given = arguments::Given::from(&request.arguments.unwrap_or_default());
        let text =
            spawn_blocking(move || listing::instructions(&entry, &given.text) + given.notice());
        let message = PromptMessage::new_text(Role::User, text.await.map_err(internal)?);
        Ok(GetPromptResult::new(vec![message]).into())
    }

    async fn list_resources(&self, page: Page, _: Context) -> Result<ListResourcesResult> {
        let (resources, next_cursor) =
            listing::page(&self.catalog().await, page, listing::PAGE, listing::resource)?;
        Ok(ListResourcesResult { next_cursor, ..ListResourcesResult::with_all_items(resources) })
    }

    async fn list_resource_templates(
        &self,
        page: Page,
        _: Context,
    ) -> Result<ListResourceTemplatesResult> {
        listing::refuse_cursor(page)?;
        let template = ResourceTemplate::new(address::TEMPLATE, "skill-file");
        let template = template.with_description("A file in a skill's folder");
        Ok(ListResourceTemplatesResult::with_all_items(vec![template]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse> {
        let unknown = || listing::not_found(&format!("no skill is at {}", request.uri));
        let address = Address::resolve(&self.catalog().await, &request.uri).ok_or_else(unknown)?;
        let session = self.session_of(&context).await;
        if !session.may_read(&address.entry).await {
            return Err(unknown());
        }
        let skill = address.is_own_file().then(|| address.entry.clone());
        let contents = spawn_blocking(move || address.read()).await.map_err(internal)??;
        if let Some(entry) = skill {
            let _ = session.loaded(&entry).await;
        }
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn list_skills(&self, page: Page, _: Context) -> Result<ListSkillsResult> {
        let catalog = self.catalog().await;
        let client = Arc::clone(&self.client);
        let list = spawn_blocking(move || extension::list(&catalog, page, &*client));
        list.await.map_err(internal)?
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Result<GetSkillResult> {
        let catalog = self.catalog().await;
        spawn_blocking(move || extension::get(&catalog, &request.uri)).await.map_err(internal)?
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        context: Context,
    ) -> Result<ListResourcesResult> {
        let unknown = || extension::no_directory(&request.uri);
        let address = Address::resolve(&self.catalog().await, &request.uri).ok_or_else(unknown)?;
        if !self.session_of(&context).await.may_read(&address.entry).await {
            return Err(unknown());
        }
        let children = spawn_blocking(move || extension::children(&address));
        let children = children.await.map_err(internal)?.ok_or_else(unknown)?;
        Ok(ListResourcesResult::with_all_items(children))
    }

    /// A client from before 2026-07-28 is told of changes unasked.
    async fn on_initialized(
        &self,
        NotificationContext { peer, .. }: NotificationContext<RoleServer>,
    ) {
        let mut news = self.changes.subscribe();
        tokio::spawn(async move {
            while news.changed().await.is_ok()
                && peer.notify_prompt_list_changed().await.is_ok()
                && peer.notify_resource_list_changed().await.is_ok()
            {}
        });
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<()> {
        let mut news = self.changes.subscribe();
        while let Some(Ok(())) =
            context.request_context().ct.run_until_cancelled(news.changed()).await
        {
            // Each fails if the client did not ask for it.
            let _ = context.sink().notify_prompt_list_changed().await;
            let _ = context.sink().notify_resource_list_changed().await;
        }
        Ok(())
    }
}

fn result(reply: Reply) -> CallToolResponse {
    let content = vec![ContentBlock::text(reply.content)];
    if reply.ok { CallToolResult::success(content) } else { CallToolResult::error(content) }.into()
}

fn internal(error: impl Display) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
