//! One MCP client of a share, in any revision of the protocol.

mod notifications;
mod outbox;
mod transport;
mod unread;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rmcp::handler::server::common::reject_cursor;
use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use notifications::{Interests, Outlet};
pub use transport::ServeError;

use crate::connector::downcast;
use crate::error::Error;
use crate::filesystem::Filesystem;
use crate::filesystem::resources::{self, Use};
use crate::gate::{Call, Caller, Gate, Sender};
use crate::tool::with_parsed_structure;

/// Background work waits this long after a start, as its threads would hold up the first answer.
pub const HANDSHAKE: Duration = Duration::from_millis(1);
const MAX_SUBSCRIPTIONS: usize = 1000;

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Session {
    gate: Gate,
    caller: Caller,
    /// What a client of the older revisions has subscribed to.
    interests: watch::Sender<Interests>,
    /// Whether Hubport writes the answers itself, rather than rmcp.
    has_outbox: bool,
    is_initialized: Arc<AtomicBool>,
    ended: CancellationToken,
    _ends_with_last_clone: Arc<DropGuard>,
}

impl Gate {
    pub fn session(&self, caller: Caller) -> Session {
        let ended = CancellationToken::new();
        let guard = Arc::new(ended.clone().drop_guard());
        Session {
            gate: self.clone(),
            caller,
            interests: watch::Sender::default(),
            has_outbox: false,
            is_initialized: Arc::default(),
            ended,
            _ends_with_last_clone: guard,
        }
    }
}

impl Session {
    fn noticed(&self) {
        self.caller.on_request.as_ref().inspect(|notice| notice());
    }

    fn sender(&self, context: &Context) -> Sender {
        self.noticed();
        self.sender_of(context)
    }

    fn sender_of(&self, context: &Context) -> Sender {
        let client = context.client_info().map(|client| client.name).unwrap_or_default();
        Sender { cancelled: context.ct.clone(), ..Sender::new(self.caller.via, client) }
    }

    /// For a request that is answered without the share's content.
    async fn note(&self, method: &str, context: &Context) {
        self.noticed();
        self.gate.note(method, || self.sender_of(context)).await;
    }

    /// Passes a request that only a share of files can answer through the gate.
    async fn resource<T, Running: Future<Output = Result<T, Error>>>(
        &self,
        context: &Context,
        what: Use,
        path: Option<&str>,
        run: impl FnOnce(Arc<Filesystem>, Arc<Call>) -> Running,
    ) -> Result<T, Error> {
        let run = |connector, call| async move {
            let missing = || Error::NoSuchResource(path.unwrap_or_default().to_owned());
            let connector = downcast::<Filesystem>(connector).ok_or_else(missing)?;
            what.check(&connector)?;
            run(connector, call).await
        };
        Box::pin(self.gate.pass_method(self.sender(context), what.method(), path, run)).await
    }

    async fn follow(
        &self,
        context: &Context,
        uri: &str,
        interests: &watch::Sender<Interests>,
    ) -> Result<(), Error> {
        if interests.borrow().resources.len() >= MAX_SUBSCRIPTIONS {
            return Err(Error::argument(
                "uri",
                format!("is one too many: a client may subscribe to {MAX_SUBSCRIPTIONS} resources"),
            ));
        }
        let followed = self
            .resource(context, Use::Subscribe, Some(uri), |connector, call| {
                resources::follow(connector, call, uri)
            })
            .await?;
        interests
            .send_modify(|interests| drop(interests.resources.insert(uri.to_owned(), followed)));
        Ok(())
    }
}

// Large futures are boxed, as rmcp copies the largest of them several times for every request.
impl ServerHandler for Session {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder()
            .enable_completions()
            // There are none, but some clients ask regardless.
            .enable_prompts()
            .enable_resources()
            .enable_tools()
            .enable_tool_list_changed();
        if notifications::are_on() {
            capabilities =
                capabilities.enable_resources_subscribe().enable_resources_list_changed();
        }
        let mut info = ServerConfig::new(capabilities.build()).with_server_info(
            Implementation::new("hubport", env!("CARGO_PKG_VERSION")).with_title("Hubport"),
        );
        info.instructions = self.gate.state().connector.map(|it| it.instructions().to_owned());
        info
    }

    async fn initialize(
        &self,
        mut request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let result = self.negotiate_initialize(&request).inspect_err(|_| self.noticed())?;
        request.protocol_version = result.protocol_version.clone();
        context.peer.set_peer_info(request);
        self.note("initialize", &context).await;
        Ok(result)
    }

    async fn on_initialized(&self, context: rmcp::service::NotificationContext<RoleServer>) {
        if self.is_initialized.swap(true, Relaxed) {
            return;
        }
        let forward = notifications::forward(
            self.gate.clone(),
            Outlet::Peer(context.peer),
            self.interests.subscribe(),
        );
        tokio::spawn(self.ended.clone().run_until_cancelled_owned(forward));
    }

    async fn discover(&self, context: Context) -> Result<DiscoverResult, ErrorData> {
        self.note("server/discover", &context).await;
        Ok(DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            self.get_info(),
        ))
    }

    /// It is never logged: a client that keeps its connection alive would bury what it does.
    async fn ping(&self, _: Context) -> Result<(), ErrorData> {
        self.noticed();
        Ok(())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        self.note("tools/list", &context).await;
        Ok(ListToolsResult::with_all_items(self.gate.list_tools()))
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.note("prompts/list", &context).await;
        reject_cursor(request.as_ref()).map(|()| ListPromptsResult::default())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut sender = self.sender(&context);
        let token = context.meta.get_progress_token();
        let progress =
            token.map(|token| (token, sender.progress.insert(watch::Sender::new(0)).subscribe()));
        let reporting = async {
            if let Some((token, mut done)) = progress {
                while done.changed().await.is_ok() {
                    let progress = ProgressNotificationParam::new(
                        token.clone(),
                        *done.borrow_and_update() as f64,
                    );
                    let _ = context.peer.notify_progress(progress).await;
                }
            }
            std::future::pending().await
        };
        let arguments = request.arguments.unwrap_or_default();
        let reply = tokio::select! {
            biased;
            reply = Box::pin(self.gate.call_tool_unparsed(sender, &request.name, arguments)) => reply,
            never = reporting => never,
        };
        let result = reply.unwrap_or_else(Error::into_result);
        Ok(if self.has_outbox { result } else { with_parsed_structure(result) }.into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.interests
            .send_if_modified(|interests| !std::mem::replace(&mut interests.listed, true));
        if self.gate.state().connector.is_some_and(|it| downcast::<Filesystem>(it).is_none()) {
            self.note(Use::List.method(), &context).await;
            return Ok(ListResourcesResult::default());
        }
        let cursor = request.and_then(|request| request.cursor);
        or_nothing(
            self.resource(&context, Use::List, None, |connector, call| {
                resources::list(connector, call, cursor)
            })
            .await,
        )
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        self.note("resources/templates/list", &context).await;
        let readable =
            self.gate.state().connector().filter(|connector| Use::Read.check(connector).is_ok());
        Ok(ListResourceTemplatesResult::with_all_items(
            readable.map(|_| resources::template()).into_iter().collect(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let uri = request.uri.as_str();
        let contents = Box::pin(self.gate.read_resource(self.sender(&context), uri)).await;
        Ok(ReadResourceResult::new(vec![
            contents.map_err(|error| protocol_error(error, Some(uri)))?,
        ])
        .into())
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        if request.r#ref.as_resource_uri().is_none() || request.argument.name != "path" {
            self.note(Use::Complete.method(), &context).await;
            return Ok(CompleteResult::default());
        }
        let typed = request.argument.value.as_str();
        or_nothing(
            self.resource(&context, Use::Complete, Some(typed), |connector, call| {
                resources::complete(connector, call, typed)
            })
            .await,
        )
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        let mut accepted = requested.clone();
        accepted
            .resource_subscriptions
            .iter_mut()
            .for_each(|uris| uris.truncate(MAX_SUBSCRIPTIONS));
        Some(accepted)
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let (filter, context) = (subscription.accepted(), subscription.request_context());
        let interests = watch::Sender::new(Interests::acknowledged(
            filter.resources_list_changed == Some(true),
        ));
        let forward = notifications::forward(
            self.gate.clone(),
            Outlet::Subscription(subscription.sink().clone()),
            interests.subscribe(),
        );
        let follow = async {
            for uri in filter.resource_subscriptions.iter().flatten() {
                // The protocol cannot refuse one resource. It stays silent, and the refusal is logged.
                let _ = self.follow(context, uri, &interests).await;
            }
        };
        self.note("subscriptions/listen", context).await;
        tokio::select! {
            _ = Box::pin(futures::future::join(forward, follow)) => {}
            () = subscription.cancelled() => {}
            () = self.ended.cancelled() => {}
        }
        Ok(())
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        if !notifications::are_on() {
            return Err(ErrorData::method_not_found::<SubscribeRequestMethod>());
        }
        self.follow(&context, &request.uri, &self.interests)
            .await
            .map_err(|error| protocol_error(error, Some(&request.uri)))
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        self.note("resources/unsubscribe", &context).await;
        self.interests.send_modify(|interests| drop(interests.resources.remove(&request.uri)));
        Ok(())
    }
}

/// Clients ask for lists unprompted, and some drop a server that answers with an error.
fn or_nothing<T: Default>(outcome: Result<T, Error>) -> Result<T, ErrorData> {
    match outcome {
        Err(error @ Error::Argument { .. }) => Err(protocol_error(error, None)),
        Err(Error::NotFound(_) | Error::NotAFolder(_) | Error::NoSuchResource(_)) => {
            Ok(T::default())
        }
        Err(error) if error.outcome() == crate::Outcome::Refused => Ok(T::default()),
        outcome => outcome.map_err(|error| protocol_error(error, None)),
    }
}

fn protocol_error(error: Error, uri: Option<&str>) -> ErrorData {
    let message = error.to_string();
    match error {
        Error::NotFound(_) | Error::NoSuchResource(_) => {
            ErrorData::resource_not_found(message, uri.map(|uri| serde_json::json!({"uri": uri})))
        }
        Error::Io { .. } | Error::Unavailable { .. } | Error::Internal => {
            ErrorData::internal_error(message, None)
        }
        _ => ErrorData::invalid_params(message, None),
    }
}
