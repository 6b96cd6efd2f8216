prompts:
  - label: current
    raw: 'Answer briefly: {{question}}'
  - label: candidate
    raw: 'Answer briefly, and name the {{topic}}: {{question}}'
providers: [echo]
defaultTest:
  assert:
    - type: contains
      value: '{{topic}}'
tests:
  - vars: {question: 'When does the clinic open?', topic: hours}
  - vars: {question: 'What is the price of a cleaning?', topic: price}
  - vars: {question: 'Where are you?', topic: address}
  - vars: {question: 'Can I come on Sunday?', topic: hours}
