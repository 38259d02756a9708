/** Returns the submit handler of a form whose `answer` field takes the answer to a question. An empty one is not sent. */
export const onTypedAnswer =
  (answer: (text: string) => void) =>
  (event: SubmitEvent): void => {
    event.preventDefault();
    const typed = event.target instanceof HTMLFormElement && new FormData(event.target).get('answer');
    if (typeof typed === 'string' && typed) answer(typed);
  };
