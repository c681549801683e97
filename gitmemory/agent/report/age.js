"use strict";
// Shows how old the page is. It is a file, and may be opened long after it was written.

const MINUTE = 60 * 1000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

function formatTimeAgo(age) {
  if (age < MINUTE) return "just now";
  if (age < 2 * HOUR) return `${Math.floor(age / MINUTE)} min ago`;
  if (age < 2 * DAY) return `${Math.floor(age / HOUR)} h ago`;
  return `${Math.floor(age / DAY)} days ago`;
}

function showAges() {
  for (const time of document.querySelectorAll("time.ago")) {
    const age = Date.now() - Date.parse(time.dateTime);
    const isKnown = age > -5 * MINUTE; // otherwise the time is unreadable, or one of the clocks is wrong
    time.textContent = isKnown ? `(${formatTimeAgo(age)})` : "";
  }

  const pageAge = Date.now() - Date.parse(document.body.dataset.written);
  const isOld = pageAge >= HOUR;
  document.getElementById("page-age").textContent = formatTimeAgo(pageAge);
  document.getElementById("old-page").hidden = !isOld;
  const allClear = document.getElementById("all-clear");
  if (allClear && isOld) allClear.textContent = "Nothing was waiting for you when this page was written.";
}

showAges();
setInterval(showAges, MINUTE);
document.addEventListener("visibilitychange", showAges);
