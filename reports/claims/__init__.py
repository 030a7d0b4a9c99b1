"""What the referee knows of each agent's statements: which were false, and what their listeners did."""
