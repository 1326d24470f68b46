<!-- The first run: sign in, pick a folder, see it work. -->
<script lang="ts">
  import logo from "../../../icons/app.svg";
  import { request } from "../api";
  import { app } from "../app.svelte";
  import Action from "../components/Action.svelte";
  import Empty from "../components/Empty.svelte";
  import { focus } from "../components/focus";
  import Icon from "../components/Icon.svelte";
  import { t } from "../i18n";
  import Fix from "../settings/Fix.svelte";
  import SignInForm from "../settings/SignInForm.svelte";
  import { pickFolder } from "../shares/shares.svelte";
  import Trial from "./Trial.svelte";

  const steps = ["sign-in", "folder", "trial"] as const;
  const isSignedIn = $derived(app.snapshot.sign_in.state === "signed-in");
  let pastSignIn = $state(app.snapshot.sign_in.state === "signed-in");
  // A preset share is there from the start, and must not skip the sign-in.
  const share = $derived(app.snapshot.shares.find((share) => pastSignIn || !share.managed));
  const step = $derived(share ? "trial" : pastSignIn ? "folder" : "sign-in");
  const lacksWrapper = $derived(isSignedIn && app.snapshot.wrapper.found === null);
  const next = () => (pastSignIn = true);
</script>

<main>
  <div class="stack">
    <header class="row">
      <img src={logo} alt="Hubport" width="40" height="40" />
      <ol class="row grow end small">
        {#each steps as name, index (name)}
          {const done = $derived(index < steps.indexOf(step) && (name !== "sign-in" || isSignedIn))}
          <li class={["row", { done }]} aria-current={name === step ? "step" : undefined}>
            <span>{#if done}<Icon name="check" size={13} />{:else}{index + 1}{/if}</span>
            {t(`welcome.${name}-step`)}
          </li>
        {/each}
      </ol>
    </header>
    {#key step}
      <div class="intro">
        <h1 tabindex="-1" {@attach focus}>{t(`welcome.${step}`)}</h1>
        <p class="muted">{t(`welcome.${step}-lead`)}</p>
      </div>
    {/key}

    {#if share}
      <Trial {share} />
    {:else if pastSignIn}
      <Empty icon="folder" title={t("welcome.drop")} text={t("welcome.drop-text")}>
        <Action label={t("welcome.pick")} look="primary" run={() => pickFolder({ as: "share" })} />
      </Empty>
      {#if lacksWrapper}<Fix trouble={{ code: "wrapper-missing" }} alone />{/if}
      <div class="row ends">
        <Action label={t("common.back")} icon="back" look="quiet" run={() => (pastSignIn = false)} />
        <Action label={t("welcome.later")} look="quiet" run={() => request("finish_first_run")} />
      </div>
    {:else}
      <SignInForm done={next} cancel={next} cancelLabel={t("welcome.skip")} />
    {/if}
  </div>
</main>

<style>
  main {
    height: 100vh;
    overflow-y: auto;
  }

  main > div {
    width: 540px;
    margin: 0 auto;
    padding: 32px 0 24px;
  }

  header {
    margin: 0 0 8px -3px;
  }

  h1 {
    margin-bottom: 4px;
    font-size: 25px;
  }

  .intro {
    margin-bottom: 4px;
  }

  ol {
    gap: 20px;
  }

  li {
    gap: 7px;
    color: var(--muted);
    font-weight: 500;
  }

  li span {
    display: grid;
    place-items: center;
    width: 22px;
    height: 22px;
    border-radius: 50%;
    background: var(--sunken);
    font-size: 12px;
  }

  [aria-current] {
    color: var(--text);
  }

  [aria-current] span {
    background: var(--accent-fill);
    color: #fff;
  }

  .done span {
    background: var(--good-wash);
    color: var(--good);
  }

  .ends {
    justify-content: space-between;
  }
</style>
