// What the visitor's home view says and offers.

import { byId, setText } from "./dom.js";

export const GREETING_MS = 5000;

const BESIDE = 0.8; // of the visitor's face width. Anyone further back is greeted in their own turn.
const STILL_MS = 1500; // with no sign of life, before the visitor is asked for one
const STEADY_MS = 700; // that a new headline must be wanted for, unless it is news

const greeted = new Set(); // visits, each of which is greeted once

export const forgetGreetings = () => greeted.clear();

/** A hand or a quick turn can start a new turn for the same person, so words for anyone stay up. */
export function newTurn(visitor, last) {
  const said = visitor !== null && last?.said?.forAnyone ? last.said : null;
  return { visitor, began: performance.now(), message: null, greeting: null, asked: false, said, wanted: null };
}

export function say({ mood = "plain", headline = "", subline = "" }) {
  byId("home").dataset.mood = mood;
  byId("headline").classList.toggle("long", headline.length > 32);
  setText(byId("headline"), headline);
  setText(byId("subline"), subline);
}

export function welcome(state, turn, now) {
  const { faces, visitorTrack, alive, hasList } = state;
  const face = faces.find(({ track }) => track === visitorTrack);
  const isBeside = ({ box }) => face && box[2] >= BESIDE * face.box[2];
  const arrivals = faces.filter((each) => each.name && each.visit && !greeted.has(each.visit) && isBeside(each));
  const inView = (name) => faces.some((each) => each.name === name);
  for (const { visit } of arrivals) greeted.add(visit);
  if (arrivals.length && !(turn.message?.until > now)) {
    const earlier = turn.greeting?.until > now ? turn.greeting.names : [];
    turn.greeting = { names: [...new Set([...earlier, ...arrivals.map(({ name }) => name)])], until: now + GREETING_MS };
  }
  if (face && face.label !== "checking") byId("add").hidden = !alive || Boolean(face.name) || Boolean(turn.claimed);
  byId("claim").hidden = byId("add").hidden || !hasList;

  const words = wordsFor(face, state, turn, now, turn.greeting?.until > now ? turn.greeting.names.filter(inView) : []);
  if (words.headline !== turn.wanted?.headline) turn.wanted = { headline: words.headline, since: now };
  const steady = now - turn.wanted.since > STEADY_MS;
  if (!turn.said || turn.said.waiting || words.news || steady) turn.said = words;
  // A name goes with its face at once.
  if (turn.said.names?.some((name) => !inView(name))) turn.said = { headline: "Hello!", subline: "Good to see you." };
  say(turn.said);
}

function wordsFor(face, { alive, hasList }, turn, now, hello) {
  if (turn.message?.until > now) return { ...turn.message, news: true };
  if (hello.length) {
    const news = now < turn.greeting.until - GREETING_MS + 1;
    return { mood: "greeting", headline: `Hello, ${hello.join(" and ")}!`, subline: "Good to see you.", names: hello, news };
  }
  if (turn.visitor === null) return { mood: "idle", headline: "Step up and say hello", subline: "See how a computer reads a face." };
  if (!alive && now - turn.began > STILL_MS) return { headline: "Turn your head a little", subline: "Left or right, so that I can tell you from a picture." };
  if (alive && face?.name) return { headline: face.name, subline: "Curious how I can tell?", names: [face.name] };
  if (turn.claimed) return { headline: "Thank you", subline: "The desk will check you in. There is no need to wait here.", news: true };
  if (face?.obstacle === "turned") return { headline: "Look this way", subline: "I need to see you from the front." };
  if (byId("add").hidden) return { headline: "One moment", subline: "Let me have a look.", waiting: true };
  const subline = face?.obstacle ? "Part of your face is covered. Uncover it, or go on as you are."
    : hasList ? "I do not know your face yet." : "Add yourself, and I will greet you by name.";
  return { headline: "Have we met?", subline, forAnyone: true };
}
