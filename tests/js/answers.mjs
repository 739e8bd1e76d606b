// Runs the tests' calls on the module, in Node or in a browser.

export function answers({ GuinoteError, Observer, encode, loadPolicy }, bytes, calls) {
	const outcome = (job) => {
		try {
			return job();
		} catch (error) {
			if (error instanceof GuinoteError) return { error: error.message };
			throw error;
		}
	};
	const policy = outcome(() => loadPolicy(bytes));
	const jobs = {
		encode: (position, legal) => encode(position, legal).join(""),
		logits: (position, legal) => policy.logits(position, legal),
		winChance: (position) => policy.winChance(position),
		choose: (position, legal, { draw, ...options } = {}) =>
			policy.choose(position, legal, { ...options, random: () => draw }),
		move: (position, { draw, ...options } = {}) => ({
			action: policy.choose(position, { ...options, random: () => draw }),
			logits: policy.logits(position, options),
			win_chance: policy.winChance(position),
		}),
		load: (numbers) => loadPolicy(Uint8Array.from(numbers).buffer).metadata,
		observe(rules, seat, events) {
			const observer = new Observer(rules, seat);
			const refused = events.filter((event) => outcome(() => observer.add(...event)).error);
			return { ...observer, refused };
		},
	};
	return calls.map(([name, ...values]) => outcome(() => jobs[name](...values)));
}
