"""What all lessons share: questions, exercises, progress, widgets' boxes and the chart style."""
