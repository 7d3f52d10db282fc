// SPDX-License-Identifier: GPL-2.0
// The words beside the pointer. They stay in the window, and follow what moves under it.
let tipPlace = null;

function showTip(place = tipPlace) {
	const tip = byId('tip'), box = timeline.canvas.getBoundingClientRect();

	tipPlace = place;
	tip.textContent = place ? describe(place.x - box.x, place.y - box.y) : '';
	tip.hidden = !tip.textContent;
	if (tip.hidden)
		return;
	tip.style.left = `${Math.max(0, Math.min(place.x + 12, innerWidth - tip.offsetWidth - 24))}px`;
	tip.style.top = `${place.y + 16 + tip.offsetHeight <= innerHeight ? place.y + 16 :
		Math.max(0, place.y - 8 - tip.offsetHeight)}px`;
}
